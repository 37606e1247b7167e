package frameworks

import (
	"cmp"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/agg"
)

func latencyFilter() ws.Function {
	return pushing(ws.Function{
		Name: "filter.latencies", Signature: "least:LONG most:LONG measures:LIST → FILTER",
		Help: "Matches the values of one series, the uplink, with the same values seen from least to most later in the other lists, the downlinks, and makes series at the uplink's ticks. " +
			"The measures are uplink.latency.min and .max, downlink.latency.min and .max (-1 without a match), downlink.matches, downlinks.bitset, downlinks.totalmatches and downlinks.withmatches.",
		Example: "[ [ " + seriesOf("8 9") + " ] [ " + seriesOf("0 0 8") + " ] [] 0 5 [ 'uplink.latency.min' ] filter.latencies ] FILTER VALUES", Gives: "[[[2,-1]]]",
	}, func(s *ws.Stack) *filter {
		l := latencies{wanted: map[string]bool{}}
		for _, measure := range s.List("measures").Items {
			s.Alloc(1, 64)
			l.wanted[s.ToText(measure)] = true
		}
		l.most, l.least = s.Long("the greatest latency"), s.Long("the least latency")
		return &filter{run: l.run}
	})
}

type latencies struct {
	least, most int64
	wanted      map[string]bool
}

// delays is the latencies of the matches of one packet.
type delays struct{ count, least, most int64 }

func (d *delays) add(latency int64) {
	if d.count++; d.count == 1 {
		d.least, d.most = latency, latency
	}
	d.least, d.most = min(d.least, latency), max(d.most, latency)
}

func (l latencies) run(s *ws.Stack, _ gts.Labels, parts [][]*ws.Series) (results []any) {
	if len(parts[0]) != 1 {
		return nil
	}
	links := slices.Concat(parts...)
	for _, g := range links {
		if s.Tick(); g.Len() > 0 {
			agg.Number(s, g.Value(0))
			s.Fit(g.Len() * (8 + ws.PointBytes)) // an order, and a copy
			g.SortBy(func(i, j int) int {
				order, _ := ws.CompareNumbers(g.Value(i), g.Value(j))
				return cmp.Or(order, cmp.Compare(g.Ticks[i], g.Ticks[j]))
			})
		}
	}
	up, downs := links[0], links[1:]
	// Each result reads its value from one of these, after each packet.
	var all delays
	var bitset, matched int64
	each := make([]delays, len(downs))
	var values []*int64
	measure := func(name string, of *ws.Series, value *int64) {
		if l.wanted[name] {
			s.Alloc(1, seriesBytes+len(of.Class))
			g := of.Empty()
			g.Class += ":" + name
			results, values = append(results, g), append(values, value)
		}
	}
	perLink := func(name string, value func(*delays) *int64) {
		for k, g := range downs {
			measure(name, g, value(&each[k]))
		}
	}
	measure("uplink.latency.min", up, &all.least)
	measure("uplink.latency.max", up, &all.most)
	perLink("downlink.latency.min", func(d *delays) *int64 { return &d.least })
	perLink("downlink.latency.max", func(d *delays) *int64 { return &d.most })
	perLink("downlink.matches", func(d *delays) *int64 { return &d.count })
	measure("downlinks.bitset", up, &bitset)
	measure("downlinks.totalmatches", up, &all.count)
	measure("downlinks.withmatches", up, &matched)

	next := make([]int, len(downs))
	for i, sent := range up.Ticks {
		s.Tick()
		all, bitset, matched = delays{0, -1, -1}, 0, 0
		for k, g := range downs {
			for each[k] = (delays{0, -1, -1}); next[k] < g.Len(); next[k]++ {
				order, _ := ws.CompareNumbers(g.Value(next[k]), up.Value(i))
				latency := g.Ticks[next[k]] - sent
				if order > 0 || (order == 0 && latency >= l.least && latency > l.most) {
					break
				} else if order == 0 && latency >= l.least {
					each[k].add(latency)
					all.add(latency)
				}
			}
			if each[k].count > 0 {
				bitset, matched = bitset|1<<(k%64), matched+1
			}
		}
		for r, value := range values {
			emit(s, results[r].(*ws.Series), ws.NewPoint(sent, ws.LongScalar(*value)))
		}
	}
	return results
}
