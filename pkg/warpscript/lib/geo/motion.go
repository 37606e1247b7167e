package geo

import (
	"math"
	"slices"
	"strconv"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

// motion is MOTIONSPLIT's parameters, in ticks, metres and metres a second.
type motion struct {
	gap, pause                        int64
	jump, radius, speed, meanSpeed    float64
	splitStops                        bool
	numberLabel, typeLabel, stopLabel string
}

// option returns what a map has for a key, as read by as, or absent.
func option[T any](s *ws.Stack, m *ws.Map, key string, absent T, as func(*ws.Stack, any, string) T) T {
	if v, ok := m.Get(key); ok {
		return as(s, v, "another type for '"+key+"'")
	}
	return absent
}

func popMotion(s *ws.Stack) *motion {
	m := s.Map("parameters")
	long := func(key string) int64 { return option(s, m, key, math.MaxInt64, (*ws.Stack).AsLong) }
	double := func(key string) float64 { return option(s, m, key, math.MaxFloat64, (*ws.Stack).AsDouble) }
	label := func(key string) string { return option(s, m, key, "", ws.As[string]) }
	return &motion{
		gap: long("timesplit"), pause: long("stopped.min.time"), jump: double("distance.split"), radius: double("stopped.max.radius"),
		speed: double("stopped.max.speed"), meanSpeed: double("stopped.max.mean.speed"), splitStops: option(s, m, "stopped.split", false, ws.As[bool]),
		numberLabel: label("label.split.number"), typeLabel: label("label.split.type"), stopLabel: label("label.stopped.time"),
	}
}

// leg is the points of a series before index end, and after those of the leg before.
type leg struct {
	end    int
	reason string
	// stay is how long it was stopped, if that is the reason.
	stay int64
}

func metresPerSecond(metres float64, ticks int64) float64 {
	if ticks == 0 {
		return 0
	}
	return metres / (float64(ticks) / 1e6)
}

// legs finds where a sorted series of several points breaks.
func (m *motion) legs(s *ws.Stack, g *ws.Series) (all []leg) {
	// anchor is where the present stay began, and fix the last point that had a position.
	anchor, fix := g.At(0), g.At(0)
	var travelled float64
	var stay int64
	for i := 1; i < g.Len(); i++ {
		s.Tick()
		p, reason, step := g.At(i), "", 0.0
		located := p.Position != ws.NoPosition
		if located && anchor.Position == ws.NoPosition {
			anchor = p
		}
		if stay = 0; fix.Position != ws.NoPosition && anchor.Position != ws.NoPosition {
			stay = max(0, fix.Tick-anchor.Tick)
		}
		if located && fix.Position != ws.NoPosition {
			step = Orthodromic(fix.Position, p.Position)
		}
		if located && m.radius < math.MaxFloat64 && m.pause < math.MaxInt64 {
			if Orthodromic(anchor.Position, p.Position) > m.radius || metresPerSecond(step, p.Tick-fix.Tick) > m.speed {
				if stay > m.pause && metresPerSecond(travelled, stay) < m.meanSpeed {
					reason = "stopped"
				}
				anchor, travelled = p, 0
			} else {
				travelled += step
			}
		}
		if reason == "" && step > m.jump {
			reason = "distancesplit"
		} else if reason == "" && p.Tick-g.Ticks[i-1] > m.gap {
			reason = "timesplit"
		}
		if reason != "" {
			all, anchor, travelled = append(all, leg{i, reason, stay}), p, 0
		}
		if located {
			fix = p
		}
	}
	if stay > m.pause && anchor.Tick < g.Ticks[g.Len()-1] {
		return append(all, leg{g.Len(), "stopped", stay})
	} else if m.splitStops {
		return append(all, leg{g.Len(), "moving", 0})
	}
	return append(all, leg{g.Len(), "end", 0})
}

func (m *motion) split(s *ws.Stack, g *ws.Series) *ws.List {
	g.Sort()
	legs, parts, start := []leg{{g.Len(), "end", 0}}, ws.NewList(), 0
	if g.Len() > 1 {
		legs = m.legs(s, g)
	}
	add := func(end int, reason string, more ...gts.Label) {
		s.Alloc(1, 400+32*len(g.Labels))
		part := g.View(start, end).Clone()
		more = append(more, gts.Label{Key: m.numberLabel, Value: strconv.Itoa(len(parts.Items) + 1)}, gts.Label{Key: m.typeLabel, Value: reason})
		part.Labels = g.Labels.With(slices.DeleteFunc(more, func(l gts.Label) bool { return l.Key == "" })...)
		parts.Items, start = append(parts.Items, part), end
	}
	for _, l := range legs {
		if l.reason != "stopped" {
			add(l.end, l.reason)
			continue
		}
		stay, since := gts.Label{Key: m.stopLabel, Value: strconv.FormatInt(l.stay, 10)}, g.Ticks[l.end-1]-l.stay
		if m.splitStops && since > g.Ticks[start] {
			moving, _ := slices.BinarySearch(g.Ticks[start:l.end], since+1)
			add(start+moving, "moving", stay)
		}
		add(l.end, l.reason, stay)
	}
	return parts
}

func motionFunctions() []ws.Function {
	return []ws.Function{{
		Name: "MOTIONSPLIT", Scratch: 1, Signature: "GTS|LIST parameters:MAP → LIST",
		Help: "Cuts a track after a gap of over `timesplit` ticks, a jump of over `distance.split` metres, or a stay of over `stopped.min.time` within `stopped.max.radius` " +
			"(and under `stopped.max.speed` and `stopped.max.mean.speed`, in m/s). `stopped.split` gives each stay a series of its own. " +
			"`label.split.number`, `label.split.type` and `label.stopped.time` name labels to set.",
		Example: "[ 1 2 9 ] [] [] [] [ 1 2 3 ] MAKEGTS { 'timesplit' 5 } MOTIONSPLIT VALUES", Gives: "[[[1,2],[3]]]", Run: func(s *ws.Stack) {
			m := popMotion(s)
			s.EachSeries(func(g *ws.Series) any { return m.split(s, g) })
		}}}
}
