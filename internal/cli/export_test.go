package cli

import (
	"encoding/csv"
	"encoding/xml"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/pkg/gts"
)

func (s shell) imports(args ...string) string {
	s.Helper()
	_, errs, status := s.try(append([]string{"import"}, args...)...)
	require.Zero(s, status, errs)
	return errs
}

func TestExportFormats(t *testing.T) {
	t.Parallel()
	s, u := served(t)
	u.Write("1/48.5:-4.25/1500 note{user=%40ada}{unit=x} '%3D1+1'\n=2000000// '42'\n=3000000// 'a,b'")
	const table = "time,class,value,latitude,longitude,elevation,user,attribute:unit\n1970-01-01T00:00:00.000001Z,note,'=1+1,48.5,-4.25,1.5,'@ada,x\n" +
		"1970-01-01T00:00:02Z,note,'42,,,,'@ada,x\n1970-01-01T00:00:03Z,note,\"a,b\",,,,'@ada,x\n"
	require.Equal(t, table, s.run("export", "note"))
	require.JSONEq(t, `{"time":"1970-01-01T00:00:00.000001Z","class":"note","labels":{"user":"@ada"},"attributes":{"unit":"x"},"latitude":48.5,"longitude":-4.25,"elevation":1.5,"value":"=1+1"}`,
		s.run("export", "note", "--format=jsonl", "--end=1"))

	want := u.Fetch("note{}", "showattr", "true")
	for _, name := range []string{"a.csv.gz", "a.gts.zst", "a.jsonl", "a.parquet"} {
		path := filepath.Join(t.TempDir(), name)
		_, errs, _ := s.try("export", "note", "-o", path)
		require.Equal(t, "3 points of 1 series exported.\n", errs)
		s.fails("Invalid", "export", "note", "-o", path, "--start=never") // which leaves the file as it is
		u.Delete("note{}", gts.AllTime())
		s.imports(path)
		require.Equal(t, want, u.Fetch("note{}", "showattr", "true"), name)
	}
}

func TestImportSendsNothingBeforeABadRow(t *testing.T) {
	t.Parallel()
	s, u := served(t)
	good, rejects := filepath.Join(t.TempDir(), "good.csv"), filepath.Join(t.TempDir(), "bad.csv")
	require.NoError(t, os.WriteFile(good, []byte("time,a\n2026-10-25 02:30,1\n"), 0o600))
	s.stdin = "Time;B\n2026-01-01;1\n2026-01-02;oops\n2026-01-03;3\n"
	s.fails(`standard input, line 3: column "B": "oops"`, "import", good, "-")
	s.fails("good.csv, line 2: column \"time\": \"2026-10-25 02:30\" occurs twice in Europe/Paris, as the clocks go back; give --twice", "import", good, "--zone=Europe/Paris", "--skip-bad", rejects)
	s.fails("would overwrite", "import", good, "--skip-bad", good)
	require.Contains(t, shell{T: t}.run("import", good, "--dry-run"), `class "a", longs`)
	require.Empty(t, u.Find("~.*{}"))

	require.Contains(t, s.imports("-", "--skip-bad", rejects), "2 points stored, 1 lines left out.")
	text, err := os.ReadFile(rejects)
	require.NoError(t, err)
	require.Equal(t, "Time;B\n2026-01-02;oops\n", string(text))
}

func TestRealFilesComeBack(t *testing.T) {
	t.Parallel()
	source := suite.RealSeries(t)
	s, _ := served(t)
	number := func(text string) float64 {
		v, err := strconv.ParseFloat(text, 64)
		require.NoError(t, err)
		return v
	}
	tables, _ := filepath.Glob("../../../shared/data/nab/*/*.csv")
	tracks, _ := filepath.Glob("../../../shared/data/tracks/*.gpx")
	args := append(append(tables, tracks...), "--label", "file={file}")
	s.fails("would replace", append([]string{"import"}, args...)...) // four of the tables have a time twice
	s.imports(append(args, "--keep-last")...)
	for name, samples := range source {
		kind, file, _ := strings.Cut(strings.TrimSuffix(name, filepath.Ext(name)), ".")
		if kind == "nab" {
			want, got := map[int64]float64{}, map[int64]float64{}
			for _, sample := range samples {
				want[sample.Time] = number(sample.Value)
			}
			rows, err := csv.NewReader(strings.NewReader(s.run("export", "value{file="+file+"}"))).ReadAll()
			require.NoError(t, err)
			for _, row := range rows[1:] {
				at, _ := gts.ParseTime(row[0])
				got[at] = number(row[2])
			}
			require.Equal(t, want, got, name)
			continue
		}
		var got struct {
			Points []struct {
				Lat  float64   `xml:"lat,attr"`
				Lon  float64   `xml:"lon,attr"`
				Ele  float64   `xml:"ele"`
				Time time.Time `xml:"time"`
			} `xml:"trk>trkseg>trkpt"`
		}
		require.NoError(t, xml.Unmarshal([]byte(s.run("export", "~.*{file="+file+"}", "--format=gpx")), &got))
		require.Len(t, got.Points, len(samples))
		for i, p := range got.Points {
			require.Equal(t, samples[i].Time, p.Time.UnixMicro())
			require.Equal(t, gts.PositionOf(number(samples[i].Lat), number(samples[i].Lon)), gts.PositionOf(p.Lat, p.Lon))
			require.InDelta(t, number(samples[i].Elevation), 1000*p.Ele, 1e-6)
		}
	}
}
