package exporter

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/base/scratch"
	"github.com/weftdb/weft/internal/files/importer"
	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// gpxWriter makes a track of each series. Tracks wait in a file, since GPX wants the waypoints first.
type gpxWriter struct {
	out, waiting *bufio.Writer
	file         *os.File
	result       *Result
	tracks       []track

	name                   string
	isWaypoint, isImported bool
	started                bool
	segment                uint64
}

// track is where one waits, without its closing tags.
type track struct{ time, offset, size int64 }

func newGPX(out *bufio.Writer, result *Result) (*gpxWriter, error) {
	file, err := scratch.File()
	if err != nil {
		return nil, err
	}
	const root = `<gpx version="1.1" creator="Weft" xmlns="http://www.topografix.com/GPX/1/1" xmlns:weft="` + importer.GPXNamespace + `">`
	_, _ = out.WriteString(xml.Header + root + "\n") // an error stays, for Flush
	return &gpxWriter{out: out, waiting: bufio.NewWriter(file), file: file, result: result}, nil
}

func tag(name, text string) string {
	if text == "" {
		return ""
	}
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // to memory
	return "<" + name + ">" + escaped.String() + "</" + name + ">"
}

func (w *gpxWriter) Begin(s *gts.Series) error {
	w.isWaypoint, w.isImported, w.started = strings.HasSuffix(s.Class, ".waypoint"), strings.HasSuffix(s.Class, ".track"), false
	if w.isWaypoint {
		w.name, _ = s.Labels.Get("waypoint")
	} else if w.name, _ = s.Labels.Get("track"); !w.isImported {
		w.name = string(gts.AppendName(nil, s.Class, s.Labels))
	}
	return nil
}

func (w *gpxWriter) Point(p *gts.Point) error {
	if !p.HasPosition || !sheet.HasPlainYear(p.Time) || p.IsStale() {
		w.result.Placeless++
		return nil
	}
	stamp := string(sheet.AppendTime(nil, p.Time))
	lat, lon := sheet.Degrees(p.Position)
	text := ` lat="` + lat + `" lon="` + lon + `">`
	if p.HasElevation {
		text += tag("ele", sheet.Metres(p.Elevation))
	}
	if text += tag("time", stamp); w.isWaypoint {
		_, err := w.out.WriteString("<wpt" + text + tag("name", w.name) + tag("desc", sheet.ValueText(&p.Value)) + "</wpt>\n")
		return err
	}
	numbered := w.isImported && p.Kind == gts.KindLong // the value is the number of the segment
	if !numbered {
		text += "<extensions>" + tag("weft:value", sheet.CellText(&p.Value)) + "</extensions>"
	}
	if text = "<trkpt" + text + "</trkpt>\n"; !w.started {
		next := track{time: p.Time}
		if n := len(w.tracks); n > 0 {
			next.offset = w.tracks[n-1].offset + w.tracks[n-1].size
		}
		text, w.tracks = "<trk>"+tag("name", w.name)+"<trkseg>\n"+text, append(w.tracks, next)
	} else if numbered && p.Bits != w.segment {
		text = "</trkseg><trkseg>\n" + text
	}
	w.started, w.segment = true, p.Bits
	w.tracks[len(w.tracks)-1].size += int64(len(text))
	_, err := w.waiting.WriteString(text)
	return err
}

func (w *gpxWriter) Finish() error {
	if err := w.waiting.Flush(); err != nil {
		return err
	}
	slices.SortStableFunc(w.tracks, func(a, b track) int { return cmp.Compare(a.time, b.time) })
	for _, t := range w.tracks {
		if _, err := io.Copy(w.out, io.MultiReader(io.NewSectionReader(w.file, t.offset, t.size), strings.NewReader("</trkseg></trk>\n"))); err != nil {
			return err
		}
	}
	_, err := w.out.WriteString("</gpx>\n")
	return err
}
