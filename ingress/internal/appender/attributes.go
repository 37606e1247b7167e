package appender

import (
	"github.com/weftdb/weft/ingress/internal/names"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// changeOverhead is about what a change costs beside its text.
const changeOverhead = 160

// change is what a chunk does to the attributes of one series.
type change struct {
	name       *names.Name
	attributes gts.Labels
	text       string // that they were last read from
}

func changeSize(attributes gts.Labels) int { return changeOverhead + 4*attributes.Chars() }

func (c *change) size() int { return changeSize(c.attributes) + len(c.text) }

// SetAttributes checks attributes that are written k=v,k=v. They replace those of a series or, with Options.Merge, are merged
// into them. For blocks they hold from the last point that was added on. Its errors say what is wrong, and have no kind.
func (w *Write) SetAttributes(s Series, text []byte) error {
	id := s.ID(0)
	before := w.changes[id]
	if before != nil && before.text == string(text) {
		return nil
	}
	_, labels, err := encoder.ParseLabels(s.use.Name.Labels)
	if err != nil {
		return err
	}
	series := gts.Series{Labels: labels}
	attributes, err := series.ParseAttributes(text)
	if err != nil {
		return err
	}
	w.chunk.AddStep(record.Change{ID: id, Attributes: attributes, Merge: w.options.Merge})

	after := &change{name: s.use.Name, attributes: attributes, text: string(text)}
	if before != nil {
		w.chunk.Size -= before.size()
		if w.options.Merge {
			after.attributes = before.attributes.With(attributes...)
		}
	}
	if w.changes == nil {
		w.changes = map[keys.ID]*change{}
	}
	w.changes[id] = after
	w.chunk.Size += after.size()
	return gts.CheckAttributes(after.attributes)
}

// settleChanges moves the changes into the chunk. It refuses a merge that would take a series' attributes past the limit.
func (w *Write) settleChanges() error {
	defer clear(w.changes)
	var merged []keys.ID
	for id, c := range w.changes {
		w.chunk.AddChange(record.Change{ID: id, Attributes: c.attributes, Merge: w.options.Merge})
		if w.options.Merge && len(c.attributes) > 0 {
			merged = append(merged, id)
		}
	}
	if len(merged) == 0 {
		return nil
	}
	view := w.appender.querier.ForApp(w.caller.App, w.caller.Labels, w.caller.Ends)
	return view.Find(w.ctx, query.Among(merged), w.checkMerges)
}

func (w *Write) checkMerges(listed []*record.Series) error {
	for _, s := range listed {
		c := w.changes[s.ID]
		if err := gts.CheckAttributes(s.Attributes.Merged(c.attributes)); err != nil {
			name := append(gts.AppendEscaped(nil, s.Class), w.names.Text(c.name)...)
			return fault.Invalid.Errorf("Invalid metadata for '%s': once merged, %w.", gts.Excerpt(name), err)
		}
	}
	return nil
}
