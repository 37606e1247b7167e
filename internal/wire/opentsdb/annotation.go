package opentsdb

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
)

// Note is what an annotation says. It is stored as JSON, in a string point at its start, in the companion of its
// series. Those of no series are in the companion of the class "" with the token's labels.
type Note struct {
	Description Text            `json:"description"`
	Notes       Text            `json:"notes"`
	Custom      map[string]Text `json:"custom,omitempty"`
	EndTime     Integer         `json:"endTime"`
}

// Annotation is a note at a time, in seconds, on a series or with no TSUID on all.
type Annotation struct {
	TSUID Text `json:"tsuid"`
	Note
	StartTime Integer `json:"startTime"`
}

// Empty reports whether the note says nothing.
func (n *Note) Empty() bool {
	return n.Description == "" && n.Notes == "" && len(n.Custom) == 0 && n.EndTime <= 0
}

// Over returns the note, with what it leaves out taken from an earlier one.
func (n Note) Over(earlier Note) Note {
	if n.Custom == nil {
		n.Custom = earlier.Custom
	}
	n.Description = cmp.Or(n.Description, earlier.Description)
	n.Notes = cmp.Or(n.Notes, earlier.Notes)
	n.EndTime = cmp.Or(n.EndTime, earlier.EndTime)
	return n
}

// Time returns where the annotation is stored: at its start, cut to the second.
func (a *Annotation) Time() (int64, error) {
	t, refusal := TimeOf(int64(a.StartTime))
	if refusal != nil {
		return 0, invalid("Missing or invalid startTime: want seconds since 1970")
	}
	return t / Second * Second, nil
}

// Value returns the note as it is stored.
func (n *Note) Value() (gts.Value, error) {
	text := AppendJSON(nil, n)
	if len(text) > gts.MaxValueBytes {
		return gts.Value{}, fault.TooLarge.Errorf("The annotation takes %d bytes as JSON; the limit is %d", len(text), gts.MaxValueBytes)
	}
	return gts.Value{Kind: gts.KindString, Bytes: text}, nil
}

// AnnotationOf returns the annotation that a point stores, without its TSUID, or false if it stores none.
func AnnotationOf(p *gts.Point) (Annotation, bool) {
	a := Annotation{StartTime: Integer(p.Time / Second)}
	ok := p.Kind == gts.KindString && json.Unmarshal(p.Bytes, &a.Note) == nil
	return a, ok
}

// SortAnnotations sorts them by start, in place.
func SortAnnotations(all []Annotation) []Annotation {
	slices.SortStableFunc(all, func(a, b Annotation) int { return cmp.Compare(a.StartTime, b.StartTime) })
	return all
}

// Annotation reads one from the body, or if there is none from the address.
func (r Request) Annotation() (a Annotation, err error) {
	if r.HasBody() {
		err = r.Decode(&a)
		return a, err
	}
	a.TSUID = Text(r.Params.Get("tsuid"))
	a.Description = Text(r.Params.Get("description"))
	a.Notes = Text(r.Params.Get("notes"))
	a.StartTime, err = r.seconds("start_time")
	if err != nil {
		return a, err
	}
	a.EndTime, err = r.seconds("end_time")
	return a, err
}

// seconds reads a parameter that is a time, and returns 0 if there is none.
func (r Request) seconds(name string) (Integer, error) {
	text := r.Params.Get(name)
	if text == "" {
		return 0, nil
	}
	t, err := ParseTime(Text(text), time.Local, time.Now())
	return Integer(t / Second), err
}

// BulkDelete is a request to delete the annotations of a range, and its answer.
type BulkDelete struct {
	TSUIDs       []Text `json:"tsuids"`
	Global       Flag   `json:"global"`
	StartTime    Text   `json:"startTime"`
	EndTime      Text   `json:"endTime"`
	TotalDeleted int    `json:"totalDeleted"`
}

// BulkDelete reads one from the body, or if there is none from the address.
func (r Request) BulkDelete() (d BulkDelete, span gts.Span, err error) {
	if r.HasBody() {
		if err := r.Decode(&d); err != nil {
			return d, span, err
		}
		d.TotalDeleted = 0
	} else {
		d = BulkDelete{
			TSUIDs:    r.List("tsuids"),
			Global:    Flag(r.Params.Has("global")),
			StartTime: Text(r.Params.Get("start_time")),
			EndTime:   Text(r.Params.Get("end_time")),
		}
	}
	if (len(d.TSUIDs) == 0 && !bool(d.Global)) || slices.Contains(d.TSUIDs, "") {
		return d, span, invalid("Missing the tsuids or the global flag")
	}
	span, err = ParseRange(d.StartTime, d.EndTime, time.Local, time.Now())
	return d, span, err
}
