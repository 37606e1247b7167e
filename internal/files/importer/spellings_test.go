package importer

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/pkg/gts"
)

// spelling is one way to write a time: under some headers, with a layout for each. order is that of its dates, if they do not show it.
type spelling struct {
	headers, layouts []string
	order            string
}

func timeSpellings() []spelling {
	spellings := []spelling{
		{[]string{"time"}, []string{time.DateTime}, ""},
		{[]string{"Timestamp"}, []string{time.RFC3339}, ""},
		{[]string{"xyz"}, []string{"2 Jan 2006 15:04"}, ""},
		{[]string{"MESS_DATUM"}, []string{"200601021504"}, ""},
		{[]string{"readingDate"}, []string{"unix"}, ""},
		{[]string{"t"}, []string{"exponent"}, ""},
		{[]string{"Year", "Month", "Day", "Hour", "Minute"}, []string{"2006", "1", "2", "15", "4"}, ""},
		{[]string{"year", "doy", "time"}, []string{"2006", "002", "15:04"}, ""},
		{[]string{"date", "hour", "minute"}, []string{time.DateOnly, "15", "4"}, ""},
		{[]string{"date", "time"}, []string{"20060102", "1504"}, ""},
	}
	for order, layout := range map[string]string{"dmy": "02/01/2006", "mdy": "01/02/2006", "ymd": "06/01/02"} {
		for _, separator := range []string{"/", ".", "-"} {
			for _, year := range []string{"2006", "06"} {
				date := strings.NewReplacer("/", separator, "2006", year).Replace(layout)
				spellings = append(spellings,
					spelling{[]string{"Date"}, []string{date + " 15:04"}, order},
					spelling{[]string{"Date", "Time"}, []string{date, "3:04:05 PM"}, order})
			}
		}
	}
	slices.SortStableFunc(spellings[10:], func(a, b spelling) int { return strings.Compare(a.layouts[0], b.layouts[0]) })
	return spellings
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// scribe writes known points as a table, in a random mix of spellings.
type scribe struct {
	*rand.Rand
	time    spelling
	zone    *time.Location
	comma   bool // is the decimal mark
	grouped bool
	names   []string // of the series, or only ""
	want    []string
}

func (s *scribe) timeCells(at time.Time) (cells []string) {
	for _, layout := range s.time.layouts {
		switch layout {
		case "unix":
			cells = append(cells, fmt.Sprint(at.UnixMilli()))
		case "exponent":
			cells = append(cells, strconv.FormatFloat(float64(at.Unix()), 'e', -1, 64))
		default:
			cells = append(cells, at.In(s.zone).Format(layout))
		}
	}
	return cells
}

func (s *scribe) numberCell(v float64, decimals int) string {
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(v, 'f', decimals, 64), ".")
	if n, _ := strconv.ParseInt(whole, 10, 64); s.grouped && n != 0 {
		whole = humanize.Comma(n)
	}
	text := strings.TrimSuffix(whole+"."+fraction, ".")
	if s.comma {
		return strings.NewReplacer(",", ".", ".", ",").Replace(text)
	}
	return text
}

// rows returns the rows of data, and notes their points.
func (s *scribe) rows() (rows [][]string) {
	at := time.Date(2026, time.Month(1+s.IntN(12)), 1+s.IntN(28), s.IntN(24), s.IntN(60), 0, 0, time.UTC)
	step := pick(s.Rand, time.Minute, time.Hour, 25*time.Hour, -7*time.Hour)
	coincide := s.IntN(2) == 0
	decimals := []int{s.IntN(4), s.IntN(4)}
	size := pick(s.Rand, 100, 10_000, 10_000_000, 1_000_000_000)
	missing := pick(s.Rand, "", "?", "---", "NA", "unavailable", "unknown", "undefined")
	for range 2 + s.IntN(30) {
		for _, name := range s.names {
			cells := s.timeCells(at)
			var labels gts.Labels
			if name != "" {
				cells = append(cells, name)
				labels = gts.Labels{{Key: "where", Value: name}}
			}
			for i, class := range []string{"a", "b"} {
				v, _ := strconv.ParseFloat(fmt.Sprintf("%de-%d", s.IntN(size)-size/10, decimals[i]), 64)
				if s.IntN(5) == 0 {
					cells = append(cells, missing)
					continue
				}
				cells = append(cells, s.numberCell(v, decimals[i]))
				p := gts.Point{Time: at.UnixMicro(), Value: gts.Double(v)}
				if decimals[i] == 0 {
					p.Value = gts.Long(int64(v))
				}
				s.want = append(s.want, string(p.AppendLine(nil, gts.AppendName(nil, class, labels))))
			}
			rows = append(rows, cells)
			if !coincide {
				at = at.Add(step)
			}
		}
		at = at.Add(step)
	}
	return rows
}

// top returns the header, and what stands around it.
func (s *scribe) top() (rows [][]string) {
	header := slices.Clone(s.time.headers)
	if s.names[0] != "" {
		header = append(header, "Where")
	}
	header = append(header, "A", "b")
	rows = pick(s.Rand, nil, [][]string{{"Readings of 2026"}, {}}, [][]string{{"Serial", "20451234"}, {"Exported", "2026-12-31"}, {"Height", "12"}})
	if s.zone != time.UTC && s.IntN(2) == 0 {
		rows = append(rows, []string{"Time zone", "UTC" + s.zone.String()})
	} else if s.zone != time.UTC {
		header[0] += " (GMT" + s.zone.String() + ")"
	}
	rows = append(rows, header)
	for _, note := range [][]string{{"°C", "m/s"}, {"Avg", "Max"}}[:s.IntN(3)] {
		rows = append(rows, append(make([]string, len(header)-2), note...))
	}
	return rows
}

// TestRandomSpellingsGiveThePointsOrAsk also answers each question, and requires the points then.
func TestRandomSpellingsGiveThePointsOrAsk(t *testing.T) {
	r := gtstest.Rand(17)
	spellings := timeSpellings()
	const rounds = 300
	asked := 0
	for range rounds {
		s := &scribe{Rand: r, time: pick(r, pick(r, spellings[:10]...), pick(r, spellings...)), comma: r.IntN(2) == 0, grouped: r.IntN(3) == 0}
		s.zone = pick(r, time.UTC, time.UTC, zone(t, "+05:30").Zone, zone(t, "-08:00").Zone)
		s.names = pick(r, []string{""}, []string{"hall"}, []string{"hall", "living room", "attic"})
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.Comma = pick(r, ',', ';', '\t', '|')
		if s.comma && s.grouped {
			w.Comma = ';' // between other delimiters, 1.234 has a decimal point by convention
		}
		w.UseCRLF = r.IntN(2) == 0
		require.NoError(t, w.WriteAll(append(s.top(), s.rows()...)))

		got, err := read(t, text.String(), Options{})
		if err != nil {
			require.True(t, isQuestion(err), "%v\n%s", err, &text)
			require.Regexp(t, "--date-order|--decimal", err.Error(), &text)
			asked++
			o := Options{Decimal: '.'}
			if s.comma {
				o.Decimal = ','
			}
			o.Times.Order = s.time.order
			got, err = read(t, text.String(), o)
			require.NoError(t, err, &text)
		}
		require.Equal(t, s.want, slices.Collect(strings.Lines(got)), &text)
	}
	require.Less(t, asked, rounds/2)
}
