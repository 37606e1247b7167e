package suite

import (
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Sample is a point of a real series, as its file spells it.
type Sample struct {
	Time                int64
	Value               string
	Lat, Lon, Elevation string // empty without a place
}

// RealSeries reads the server metrics and road sensors of the Numenta Anomaly Benchmark, and two GPS
// tracks, from shared/data beside the repository. It skips the test if they are not there.
func RealSeries(tb testing.TB) map[string][]Sample {
	root, err := os.Getwd()
	require.NoError(tb, err)
	for _, err := os.Stat(filepath.Join(root, "go.work")); err != nil && root != filepath.Dir(root); _, err = os.Stat(filepath.Join(root, "go.work")) {
		root = filepath.Dir(root)
	}
	data := filepath.Join(root, "..", "shared", "data")
	tables, _ := filepath.Glob(filepath.Join(data, "nab", "*", "*.csv"))
	tracks, _ := filepath.Glob(filepath.Join(data, "tracks", "*.gpx"))
	if len(tables) == 0 {
		tb.Skip("the real data is not in ../shared/data")
	}
	require.NotEmpty(tb, tracks)
	all := map[string][]Sample{}
	for _, path := range tables {
		all["nab."+filepath.Base(path)] = readTable(tb, path)
	}
	for _, path := range tracks {
		all["track."+filepath.Base(path)] = readTrack(tb, path)
	}
	return all
}

func readTable(tb testing.TB, path string) (samples []Sample) {
	text, err := os.ReadFile(path)
	require.NoError(tb, err)
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	require.NoError(tb, err)
	for _, row := range rows[1:] {
		at, err := time.Parse(time.DateTime, row[0])
		require.NoError(tb, err)
		samples = append(samples, Sample{Time: at.UnixMicro(), Value: row[1]})
	}
	return samples
}

// readTrack numbers the points that have no time.
func readTrack(tb testing.TB, path string) (samples []Sample) {
	text, err := os.ReadFile(path)
	require.NoError(tb, err)
	var gpx struct {
		Points []struct {
			Lat  string    `xml:"lat,attr"`
			Lon  string    `xml:"lon,attr"`
			Ele  float64   `xml:"ele"`
			Time time.Time `xml:"time"`
		} `xml:"trk>trkseg>trkpt"`
	}
	require.NoError(tb, xml.Unmarshal(text, &gpx))
	require.NotEmpty(tb, gpx.Points)
	for i, p := range gpx.Points {
		s := Sample{int64(i), strconv.FormatFloat(p.Ele, 'e', -1, 64), p.Lat, p.Lon, fmt.Sprint(int64(math.Round(p.Ele * 1000)))}
		if !p.Time.IsZero() {
			s.Time = p.Time.UnixMicro()
		}
		samples = append(samples, s)
	}
	return samples
}

// SampleLines returns the input that stores samples in a series, which is written class{labels}.
func SampleLines(series string, samples []Sample) string {
	var lines strings.Builder
	for _, s := range samples {
		fmt.Fprintf(&lines, "%d/%s/%s %s %s\n", s.Time, strings.Trim(s.Lat+":"+s.Lon, ":"), s.Elevation, series, s.Value)
	}
	return lines.String()
}

// RealData writes the real series and reads them back: before a flush, after a compaction and after a restart.
// It reads with the standard library alone, so that a fault in Weft's parser cannot hide one in its output.
func RealData(t *testing.T, d *Target) {
	all, u := RealSeries(t), d.User(t, "real")
	flushed := Metric(t, d.Servers, "weft_store_flushed_points_total")
	total := 0
	for name, samples := range all {
		u.Write(SampleLines(name+"{}", samples))
		total += len(samples)
	}
	check := func() {
		for name, samples := range all {
			checkSamples(t, name, samples, u.Fetch(name+"{}", "format", "tsv"))
		}
	}
	check()
	require.Equal(t, flushed, Metric(t, d.Servers, "weft_store_flushed_points_total"), "the first read was to come before any flush")
	u.Compact()
	require.Zero(t, Metric(t, d.Servers, "weft_store_head_series"))
	check()
	d.Restart()
	check()
	t.Logf("%d points of %d series came back exactly, three times", total, len(all))
}

func checkSamples(t *testing.T, name string, samples []Sample, tsv string) {
	want := map[string]Sample{}
	for _, s := range samples {
		want[fmt.Sprint(s.Time)] = s
	}
	number := func(text string) float64 {
		v, err := strconv.ParseFloat(text, 64)
		require.NoError(t, err, name)
		return v
	}
	for _, line := range strings.Split(strings.TrimSuffix(tsv, "\n"), "\n")[1:] {
		got := strings.Split(line, "\t")
		s, ok := want[got[0]]
		delete(want, got[0])
		ok = ok && got[3] == s.Elevation && math.Float64bits(number(got[4])) == math.Float64bits(number(s.Value)) &&
			strings.ContainsAny(got[4], ".E") == strings.ContainsAny(s.Value, ".eE")
		if ok && got[1]+s.Lat != "" {
			south, west := number(s.Lat)-number(got[1]), number(s.Lon)-number(got[2])
			ok = south >= 0 && south < 180.0/(1<<32) && west >= 0 && west < 360.0/(1<<32)
		}
		if !ok {
			t.Fatalf("%s: got %q, want %+v", name, line, s)
		}
	}
	require.Empty(t, want, "%s lacks points", name)
}
