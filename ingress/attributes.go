package ingress

import (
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
	name       *name
	attributes gts.Labels
	text       string // that they were last read from
}

func (c *change) size() int { return changeOverhead + len(c.text) + 4*c.attributes.Chars() }

// stepOverhead is about what a step costs beside its text.
const stepOverhead = 96

// step is a change that holds from the point with some index in its part on.
type step struct {
	from int
	record.Change
}

// addStep notes that a change came with the last point, if there is one.
func (w *write) addStep(c record.Change) {
	p := w.chunk.part(w.Layout.Partition(c.ID))
	if p.count > 0 {
		p.steps = append(p.steps, step{p.count - 1, c})
		w.chunk.size += stepOverhead + c.Attributes.Chars()
	}
}

// setAttributes checks k=v,k=v, and folds it into what the chunk already changes for the series.
func (w *write) setAttributes(n *name, id keys.ID, text []byte) error {
	before := w.changed[id]
	if before != nil && before.text == string(text) {
		return nil
	}
	_, labels, err := encoder.ParseLabels(n.labels)
	if err != nil {
		return err
	}
	attributes, err := (&gts.Series{Labels: labels}).ParseAttributes(text)
	if err != nil {
		return err
	}
	w.addStep(record.Change{ID: id, Attributes: attributes, Merge: w.merge})
	if before != nil {
		if w.chunk.size -= before.size(); w.merge {
			attributes = before.attributes.With(attributes...)
		}
	} else if w.changed == nil {
		w.changed = map[keys.ID]*change{}
	}
	w.changed[id] = &change{n, attributes, string(text)}
	w.chunk.size += w.changed[id].size()
	return gts.CheckAttributes(attributes)
}

// settleChanges moves the changes into the chunk. It refuses a merge that would take a series' attributes past the limit.
func (w *write) settleChanges() error {
	defer clear(w.changed)
	q := query.QueryOf(w.caller)
	for id, c := range w.changed {
		p := w.chunk.part(w.Layout.Partition(id))
		if p.changes = append(p.changes, record.Change{ID: id, Attributes: c.attributes, Merge: w.merge}); w.merge && len(c.attributes) > 0 {
			q.IDs = append(q.IDs, id)
		}
	}
	if len(q.IDs) == 0 {
		return nil
	}
	return w.roles.Directory.Find(w.ctx, &q, func(page []*record.Series) error {
		for _, s := range page {
			c := w.changed[s.ID]
			if err := gts.CheckAttributes(s.Attributes.Merged(c.attributes)); err != nil {
				return fault.Invalid.Errorf("Invalid metadata for '%s': once merged, %w.", gts.Excerpt(w.text(c.name)), err)
			}
		}
		return nil
	})
}
