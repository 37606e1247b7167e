package importer

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// GPXNamespace is that of the element in which an export writes a point's value.
const GPXNamespace = "urn:weft"

// gpxDepth is how deep the elements around a point may nest.
const gpxDepth = 100

// element is a point of GPX, or anything inside one.
type element struct {
	XMLName  xml.Name
	Lat      string    `xml:"lat,attr"`
	Lon      string    `xml:"lon,attr"`
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

func (e *element) child(name string) string {
	for i := range e.Children {
		if e.Children[i].XMLName.Local == name {
			return strings.TrimSpace(e.Children[i].Text)
		}
	}
	return ""
}

// value returns the number that an element holds, or the value of any type that an export has put in it.
func (e *element) value() (v gts.Value, ok bool) {
	numbers := sheet.Numbers{Mark: '.'}
	if e.XMLName.Space == GPXNamespace {
		v, present, err := exportedValue(e.Text, numbers.Parse)
		return v, present && err == nil
	}
	v, err := numbers.Parse(strings.TrimSpace(e.Text))
	return v, err == nil
}

// gpx is the state of reading one.
type gpx struct {
	*pass
	raw     *recorder
	decoder *xml.Decoder
	open    []string // the names of the elements around the current one
	times   sheet.Times
	names   cache[[]*Series]

	// track is the name of the current track or route, and tracks counts them. segment counts their segments.
	track           string
	tracks, segment int64
	span            gts.Span
	// spans has the times of the earlier tracks, by name.
	spans    map[string][]gts.Span
	overlaps bool
	timeless int64
}

func (p *pass) readGPX() error {
	return p.source.text(p.ctx, func(in io.Reader) error {
		g := &gpx{pass: p, raw: &recorder{in: in}, open: []string{""}, times: p.options.Times, spans: map[string][]gts.Span{}}
		g.decoder = xml.NewDecoder(g.raw)
		g.decoder.CharsetReader = g.decodeCharset
		for {
			err := g.readToken()
			if errors.Is(err, io.EOF) {
				return g.conclude()
			}
			if err != nil {
				return err
			}
		}
	})
}

func (g *gpx) decodeCharset(name string, in io.Reader) (io.Reader, error) {
	if g.options.Encoding != "" || strings.HasPrefix(strings.ToLower(name), "utf-16") { // which is decoded already
		return in, nil
	}
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return nil, err
	}
	g.raw.uncounted = true
	return encoding.NewDecoder().Reader(in), nil
}

func (g *gpx) conclude() error {
	if g.overlaps {
		return errAgain
	}
	if g.timeless > 0 {
		g.notef("%s left out", counted(g.timeless, "point has no time, and is", "points have no time, and are"))
	}
	return nil
}

func (g *gpx) readToken() error {
	g.raw.take(g.decoder.InputOffset())
	g.line, _ = g.decoder.InputPos()
	token, err := g.decoder.Token()
	switch token := token.(type) {
	case xml.StartElement:
		return g.start(&token)
	case xml.EndElement:
		g.open = g.open[:len(g.open)-1]
		if isTrack(token.Name.Local) {
			g.endTrack()
		}
	}
	return err
}

func isTrack(name string) bool { return name == "trk" || name == "rte" }

func (g *gpx) start(token *xml.StartElement) error {
	name := token.Name.Local
	switch {
	case name == "trkpt" || name == "rtept" || name == "wpt":
		var e element
		if err := g.decoder.DecodeElement(&e, token); err != nil {
			return err
		}
		err := g.readPoint(&e)
		if err == nil || g.failed != nil {
			return g.failed
		}
		return g.bad(g.line, string(g.raw.take(g.decoder.InputOffset())), err)
	case name == "name" && isTrack(g.open[len(g.open)-1]):
		err := g.decoder.DecodeElement(&g.track, token)
		g.track = strings.TrimSpace(g.track)
		return err
	case len(g.open) > gpxDepth:
		return fmt.Errorf("line %d: elements nest deeper than the limit of %d", g.line, gpxDepth)
	}
	g.open = append(g.open, name)
	if isTrack(name) {
		g.track = ""
		g.tracks++
		g.span = gts.Nothing()
	}
	if name == "trkseg" || name == "rte" {
		g.segment++
	}
	return nil
}

// endTrack finds whether the track was under way at the same time as another of its name. Such tracks are numbered.
func (g *gpx) endTrack() {
	if !g.checking || g.span.Empty() || g.tracksApart[g.track] {
		return
	}
	spans := g.spans[g.track]
	i, _ := slices.BinarySearchFunc(spans, g.span.First, func(s gts.Span, first int64) int { return cmp.Compare(s.Last, first) })
	if i == len(spans) || !spans[i].Overlaps(g.span) {
		g.spans[g.track] = slices.Insert(spans, i, g.span)
		return
	}
	if g.tracksApart == nil {
		g.tracksApart = map[string]bool{}
	}
	g.tracksApart[g.track] = true
	g.overlaps = true
}

// reading is a point, and the last part of its class.
type reading struct {
	name string
	gts.Point
}

func (g *gpx) readPoint(e *element) error {
	if e.child("time") == "" {
		g.timeless++
		return nil
	}
	point, err := g.locate(e)
	if err != nil {
		return err
	}
	first := reading{name: "track", Point: point}
	labels := gts.Labels{{Key: "track", Value: g.track}}
	if e.XMLName.Local == "wpt" {
		first.name = "waypoint"
		first.Value = gts.String(cmp.Or(e.child("desc"), e.child("cmt")))
		labels = gts.Labels{{Key: "waypoint", Value: e.child("name")}}
	} else {
		first.Value = gts.Long(g.segment)
		g.span = g.span.Join(gts.Span{First: point.Time, Last: point.Time})
		if g.tracksApart[g.track] {
			labels = labels.With(gts.Label{Key: "number", Value: strconv.FormatInt(g.tracks, 10)})
		}
	}
	if err := checkValue(&first.Value); err != nil {
		return fmt.Errorf("<desc> %w", err)
	}
	readings := appendReadings([]reading{first}, e)
	series, err := g.seriesOf(readings, labels)
	for i := 0; i < len(series) && err == nil; i++ {
		err = g.add(series[i], &readings[i].Point)
	}
	return err
}

// locate reads the time and the place of a point.
func (g *gpx) locate(e *element) (point gts.Point, err error) {
	point.Time, err = g.times.Parse(e.child("time"))
	if err != nil {
		return point, fmt.Errorf("<time> %q %w", gts.Excerpt(e.child("time")), err)
	}
	if g.times.Doubt != "" {
		return point, g.times.Question()
	}
	lat, latErr := strconv.ParseFloat(strings.TrimSpace(e.Lat), 64)
	lon, lonErr := strconv.ParseFloat(strings.TrimSpace(e.Lon), 64)
	if latErr != nil || lonErr != nil {
		return point, fmt.Errorf("lat=%q and lon=%q are not both numbers", gts.Excerpt(e.Lat), gts.Excerpt(e.Lon))
	}
	if err := setPosition(&point.Place, lat, lon); err != nil {
		return point, err
	}
	text := e.child("ele")
	if sheet.IsMissing(text) || strings.EqualFold(text, "nan") {
		return point, nil
	}
	metres, err := strconv.ParseFloat(text, 64)
	if err != nil || setElevation(&point.Place, gts.Double(metres), text, 1000) != nil {
		return point, fmt.Errorf("<ele> %q is not a number of metres", gts.Excerpt(text))
	}
	return point, nil
}

// appendReadings appends the numbers inside an element, at the time of the first reading. One whose name is taken is named after its parent too.
func appendReadings(readings []reading, e *element) []reading {
	for i := range e.Children {
		child := &e.Children[i]
		name := child.XMLName.Local
		if slices.Contains([]string{"ele", "time", "name", "cmt", "desc", "src", "sym", "type", "link", "track", "waypoint"}, name) {
			continue
		}
		if v, ok := child.value(); ok {
			if slices.ContainsFunc(readings[:min(len(readings), 100)], func(r reading) bool { return r.name == name }) {
				name = e.XMLName.Local + "." + name
			}
			readings = append(readings, reading{name: name, Point: gts.Point{Time: readings[0].Time, Value: v}})
		}
		readings = appendReadings(readings, child)
	}
	return readings
}

func (g *gpx) seriesOf(readings []reading, labels gts.Labels) ([]*Series, error) {
	labels = slices.DeleteFunc(labels, func(l gts.Label) bool { return l.Value == "" })
	key := labels.AppendText(nil)
	for _, r := range readings {
		key = append(append(key, ' '), r.name...)
	}
	if known := g.names.known[string(key)]; known != nil {
		return known, nil
	}
	var series []*Series
	for _, r := range readings {
		s, err := g.newSeries(cmp.Or(g.options.Class, "gpx")+"."+r.name, labels, nil)
		if err != nil {
			return nil, err
		}
		series = append(series, s)
	}
	return g.names.put(key, series, series...), nil
}
