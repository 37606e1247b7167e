package storage

import "github.com/weftdb/weft/pkg/warpscript"

// chosen is some distinct series, without points.
type chosen struct {
	series []*warpscript.Series
	// keys is set if all are from one search of a BatchReader, in its order.
	keys []warpscript.SeriesKey
}

// seriesRead is the State that counts against Limits.Series.
type seriesRead int64

// counted returns a series of that name, which counts against the script's limits.
func counted(s *warpscript.Stack, m warpscript.Metadata) *warpscript.Series {
	countSeries(s, warpscript.State[seriesRead](s), &m)
	return &warpscript.Series{Metadata: m}
}

func countSeries(s *warpscript.Stack, read *seriesRead, m *warpscript.Metadata) {
	*read++
	if int64(*read) > s.Limits.Series {
		s.Failf("takes the script past the limit of %d series", s.Limits.Series)
	}
	s.Alloc(1, 512+len(m.Class)+32*(len(m.Labels)+len(m.Attributes)))
}

func (c chosen) names() []warpscript.Metadata {
	names := make([]warpscript.Metadata, len(c.series))
	for i, g := range c.series {
		names[i] = g.Metadata
	}
	return names
}

// pick returns those at some rising indexes.
func (c chosen) pick(indexes []int) (some chosen) {
	for _, i := range indexes {
		some.series = append(some.series, c.series[i])
		if c.keys != nil {
			some.keys = append(some.keys, c.keys[i])
		}
	}
	return some
}
