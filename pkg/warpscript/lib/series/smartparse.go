package series

import (
	"math"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/base/javare"
	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

// extractor finds points in texts.
type extractor struct {
	*ws.Stack
	pattern *javare.Regexp
	groups  []string
}

func smartParse(s *ws.Stack) {
	pattern := s.Text("a pattern")
	re, err := javare.CompileSearch(pattern)
	s.Must(err)
	x := extractor{Stack: s, pattern: re}
	for _, after := range strings.Split(pattern, "(?<")[1:] {
		if name, _, _ := strings.Cut(after, ">"); name != "" && name[0] != '=' && name[0] != '!' {
			x.groups = append(x.groups, name)
		}
	}
	if ws.Is[string](s) {
		var found gathered
		x.extract(&found, s.Text("a text"), 0)
		s.Push(ws.ListOf(found.all))
		return
	}
	s.EachSeries(func(g *ws.Series) any {
		var found gathered
		for i, tick := range g.Ticks {
			x.extract(&found, s.ToText(g.Value(i).Any()), tick)
		}
		return ws.ListOf(found.all)
	})
}

func (x *extractor) extract(into *gathered, text string, tick int64) {
	x.Tick()
	m, err := x.pattern.Find(text)
	for ; m != nil; m, err = m.Next() {
		x.Tick()
		var labels, values []gts.Label
		lat, lon, timed, p := math.NaN(), math.NaN(), false, ws.NewPoint(tick, ws.Scalar{})
		for _, name := range x.groups {
			number := m.Named(name)
			if number < 0 {
				continue
			}
			switch found, ok := m.Group(number); {
			case !ok:
			case name[0] == 'L':
				labels = append(labels, gts.Label{Key: name[1:], Value: found})
			case name[0] == 'V' && len(name) > 1:
				values = append(values, gts.Label{Key: name, Value: found})
			case name[0] == 'T' && !timed:
				tick, timed = x.tickOf(name, found, tick)
			case name == "lat":
				lat = x.double(found)
			case name == "lon":
				lon = x.double(found)
			case name == "elev":
				p.Elevation = ws.Truncate(math.Floor(x.double(found) + 0.5))
			}
		}
		p.Tick, p.Position, labels = tick, x.PositionAt(lat, lon), gts.NewLabels(labels...)
		for _, v := range values {
			if p.Value = x.value(v.Key[1], v.Value); p.Value.Kind != ws.Undefined {
				into.add(x.Stack, ws.Metadata{Class: v.Key[2:], Labels: labels}, p)
			}
		}
	}
	x.Must(err)
}

func (x *extractor) tickOf(group, text string, absent int64) (int64, bool) {
	switch {
	case strings.HasPrefix(group, "Ts"):
		return ws.Truncate(x.double(text) * 1e6), true
	case strings.HasPrefix(group, "Tms"):
		return ws.Truncate(x.double(text) * 1e3), true
	case strings.HasPrefix(group, "Tus"):
		return ws.Truncate(x.double(text)), true
	case strings.HasPrefix(group, "Tns"):
		return ws.Truncate(x.double(text) / 1e3), true
	}
	return absent, false
}

func (x *extractor) double(text string) float64 {
	v, ok := gts.ParseDouble([]byte(strings.TrimSpace(text)))
	if !ok {
		x.Expect("its group to find a number", text)
	}
	return v
}

func (x *extractor) value(kind byte, text string) ws.Scalar {
	switch kind {
	case 'L':
		v, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			x.Expect("its group to find an integer", text)
		}
		return ws.LongScalar(v)
	case 'D':
		return ws.DoubleScalar(x.double(text))
	case 'B':
		return ws.BoolScalar(strings.EqualFold(text, "true"))
	case 'S':
		x.Alloc(1, len(text))
		return ws.TextScalar(text)
	}
	return ws.Scalar{}
}
