package prom

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/wire/prom/promtest"
)

// plainSamples reads a series' samples field by field.
func plainSamples(message []byte) (all []promtest.Sample, err error) {
	var d decoder
	for t, sample := range d.fields(message) {
		if t != sampleField {
			continue
		}
		var s promtest.Sample
		for t, v := range d.fields(sample.bytes) {
			switch t {
			case 1*field + fixed64:
				s.Bits = v.number
			case 2*field + varint:
				s.Time = int64(v.number)
			}
		}
		all = append(all, s)
	}
	return all, d.err
}

func seriesOf(w *Write) iter.Seq[*WriteSeries] {
	return func(yield func(*WriteSeries) bool) {
		for group := range w.Groups() {
			for i := range group {
				if w.Err() != nil || !yield(&group[i]) {
					return
				}
			}
		}
	}
}

// memo requires that a text which a good name had never stands for anything else.
type memo struct{ classes, labels map[string]string }

func newMemo() memo { return memo{map[string]string{}, map[string]string{}} }

// check reads a message, and returns how many of its series were known by their texts.
func (m memo) check(t *testing.T, version Version, message []byte) (known int) {
	w := NewWrite(version, message)
	for s := range seriesOf(w) {
		wantClass, hasClass := m.classes[string(s.Class)]
		wantLabels, hasLabels := m.labels[string(s.Labels)]
		name := w.Name(s)
		require.NotEmpty(t, name.String())
		class, labels, err := name.Parse()
		good := err == nil && w.Err() == nil
		if hasClass && hasLabels {
			require.True(t, good)
			require.Equal(t, wantClass+wantLabels, class+fmt.Sprintf("%q", labels))
			known++
		} else if good {
			require.NotEmpty(t, class)
			m.classes[string(s.Class)] = class
			m.labels[string(s.Labels)] = fmt.Sprintf("%q", labels)
		}
		if w.Err() != nil {
			break
		}

		var got []promtest.Sample
		for range s.Samples {
			time, bits := w.NextSample(s)
			got = append(got, promtest.Sample{Time: time, Bits: bits})
		}
		want, err := plainSamples(s.message)
		require.Equal(t, err, w.Err())
		if err == nil {
			require.Equal(t, want, got)
		}
	}
	return known
}

func someSeries() []promtest.Series {
	samples := []promtest.Sample{{Time: 1 << 40, Bits: 2}, {Time: -1}}
	var all []promtest.Series
	for _, labels := range [][]string{{"a", "b"}, {"a", "b", "c", strings.Repeat("d", 130)}, nil} {
		for _, class := range []string{"m", "n"} {
			all = append(all, promtest.Series{Labels: append([]string{NameLabel, class}, labels...), Samples: samples})
		}
	}
	return append(all,
		promtest.Series{Labels: []string{"A", "b", NameLabel, "m"}, Samples: samples, Histogram: true},
		promtest.Series{Labels: []string{NameLabel, "m", NameLabel, "n"}, Samples: samples},
		promtest.Series{Labels: []string{"a", "b"}, Samples: samples},
	)
}

func TestASeriesIsKnownByItsClassAndItsLabelsApart(t *testing.T) {
	for version, message := range map[Version][]byte{V1: promtest.V1(someSeries()...), V2: promtest.V2(someSeries()...)} {
		m := newMemo()
		require.Equal(t, 2, m.check(t, version, message))
		require.Equal(t, 7, m.check(t, version, message))
	}
}

func TestSeriesComeInOrderWhateverTheirForm(t *testing.T) {
	var all []promtest.Series
	var want, got []string
	for i := range 3 * groupSeries {
		class := fmt.Sprint("m", i)
		all = append(all, promtest.Series{Labels: []string{NameLabel, class}, Samples: []promtest.Sample{{Time: 1}}, Histogram: i%150 < 2})
		want = append(want, class)
	}
	w := NewWrite(V1, promtest.V1(all...))
	for s := range seriesOf(w) {
		require.Contains(t, w.Name(s).String(), fmt.Sprintf("%q", want[len(got)]))
		got = append(got, string(s.Class))
	}
	require.Equal(t, want, got)
}

func TestADamagedSeriesIsNotTakenForAKnownOne(t *testing.T) {
	message := promtest.V1(someSeries()...)
	m := newMemo()
	m.check(t, V1, message)
	for at := range message {
		for _, c := range []byte{0, 0x0a, 0x12, 0x80, message[at] + 1} {
			damaged := slices.Clone(message)
			damaged[at] = c
			m.check(t, V1, damaged)
		}
	}
}

func FuzzWrite(f *testing.F) {
	f.Add(promtest.V1(someSeries()...))
	f.Add(promtest.V2(someSeries()...))
	f.Fuzz(func(t *testing.T, message []byte) {
		m := newMemo()
		m.check(t, V1, promtest.V1(someSeries()...))
		m.check(t, V1, message)
		m.check(t, V2, message)
	})
}
