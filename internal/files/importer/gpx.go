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
	times    sheet.Times
	names    cache
	track    string
	segment  int64
	timeless int
	last     int64
	repeats  int
}

func (p *pass) readGPX() error {
	g := gpx{pass: p, times: p.options.Times}
	return p.source.text(p.ctx, func(in io.Reader) error {
		raw := &recorder{in: in}
		decoder := xml.NewDecoder(raw)
		decoder.CharsetReader = func(name string, in io.Reader) (io.Reader, error) {
			if p.options.Encoding != "" || strings.HasPrefix(strings.ToLower(name), "utf-16") { // which is decoded already
				return in, nil
			}
			encoding, err := htmlindex.Get(name)
			if err != nil {
				return nil, err
			}
			raw.uncounted = true
			return encoding.NewDecoder().Reader(in), nil
		}
		for open := []string{""}; ; {
			raw.take(decoder.InputOffset())
			line, _ := decoder.InputPos()
			token, err := decoder.Token()
			switch token := token.(type) {
			case xml.EndElement:
				open = open[:len(open)-1]
			case xml.StartElement:
				switch name, parent := token.Name.Local, open[len(open)-1]; {
				case name == "trkpt" || name == "rtept" || name == "wpt":
					var e element
					if err = decoder.DecodeElement(&e, &token); err == nil {
						if err = g.point(&e); err != nil && p.failed == nil {
							err = p.bad(line, string(raw.take(decoder.InputOffset())), err)
						}
					}
				case name == "name" && (parent == "trk" || parent == "rte"):
					err = decoder.DecodeElement(&g.track, &token)
				case len(open) > 100:
					err = fmt.Errorf("line %d: elements nest deeper than the limit of 100", line)
				default:
					if open = append(open, name); name == "trk" || name == "rte" {
						g.track = ""
					}
					if name == "trkseg" || name == "rte" {
						g.segment++
					}
				}
			}
			if errors.Is(err, io.EOF) {
				g.note()
				return nil
			} else if err != nil {
				return err
			}
		}
	})
}

func (g *gpx) note() {
	if g.timeless > 0 {
		g.notef("%d waypoints or points of routes have no time, and are left out", g.timeless)
	}
	if g.repeats > 0 {
		g.notef("%d points have the time of the one before, and replace it", g.repeats)
	}
}

func (g *gpx) point(e *element) (err error) {
	stamp := e.child("time")
	if stamp == "" && e.XMLName.Local != "trkpt" {
		g.timeless++
		return nil
	} else if stamp == "" {
		return errors.New("the point has no <time>")
	}
	point := gts.Point{Value: gts.Long(g.segment)}
	if point.Time, err = g.times.Parse(stamp); err != nil {
		return fmt.Errorf("<time> %q %w", gts.Excerpt(stamp), err)
	}
	lat, latErr := strconv.ParseFloat(strings.TrimSpace(e.Lat), 64)
	lon, lonErr := strconv.ParseFloat(strings.TrimSpace(e.Lon), 64)
	if latErr != nil || lonErr != nil {
		return fmt.Errorf("lat=%q and lon=%q are not both numbers", gts.Excerpt(e.Lat), gts.Excerpt(e.Lon))
	} else if err := setPosition(&point.Place, lat, lon); err != nil {
		return err
	}
	if text := e.child("ele"); text != "" {
		metres, err := strconv.ParseFloat(text, 64)
		if err != nil || setElevation(&point.Place, metres*1000) != nil {
			return fmt.Errorf("<ele> %q is not a number of metres", gts.Excerpt(text))
		}
	}

	kind, label := "track", gts.Label{Key: "track", Value: strings.TrimSpace(g.track)}
	if e.XMLName.Local == "wpt" {
		kind, label, point.Value = "waypoint", gts.Label{Key: "waypoint", Value: e.child("name")}, gts.String(cmp.Or(e.child("desc"), e.child("cmt")))
		if err := checkValue(&point.Value); err != nil {
			return fmt.Errorf("<desc> %w", err)
		}
	} else if g.last == point.Time && g.Points > 0 {
		g.repeats++
	} else {
		g.last = point.Time
	}
	kinds, points := []string{kind}, []gts.Point{point}
	var visit func(children []element)
	visit = func(children []element) {
		for i := range children {
			name := children[i].XMLName.Local
			if slices.Contains([]string{"ele", "time", "name", "cmt", "desc", "src", "sym", "type", "link", "track", "waypoint"}, name) {
				continue
			}
			if v, ok := children[i].value(); ok {
				kinds, points = append(kinds, name), append(points, gts.Point{Time: point.Time, Value: v})
			}
			visit(children[i].Children)
		}
	}
	visit(e.Children)

	key := []byte(strings.Join(kinds, " ") + "\n" + label.Value)
	series := g.names.known[string(key)]
	if series == nil {
		labels := slices.DeleteFunc(gts.Labels{label}, func(l gts.Label) bool { return l.Value == "" })
		series = make([]*Series, len(kinds))
		for i, kind := range kinds {
			if series[i], err = g.newSeries(cmp.Or(g.options.Class, "gpx")+"."+kind, labels, nil); err != nil {
				return err
			}
		}
		g.names.put(key, series...)
	}
	for i := 0; i < len(series) && err == nil; i++ {
		err = g.add(series[i], &points[i])
	}
	return err
}
