package ingress

import (
	"context"

	"github.com/weftdb/weft/pkg/api"
	"github.com/weftdb/weft/pkg/auth"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/fault"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/record"
)

const (
	// chunkBytes is how much of a request is held in memory. Any record made from a chunk fits in the log.
	chunkBytes = 4 << 20
	// entryOverhead is about what an entry costs beside its name and points.
	entryOverhead = 128
)

// entry is what a chunk holds for one series.
type entry struct {
	name
	points encoder.Run
	// attributes counts only if hasAttributes.
	attributes    gts.Labels
	hasAttributes bool
	attributeText string // that they were last read from
}

// write gathers one request, whatever its protocol. Nothing is published before commit.
type write struct {
	*Ingress
	ctx    context.Context
	caller *auth.Caller
	// merge says that attributes are merged into those of the series rather than replace them.
	merge bool

	key    []byte // into the cache of names; starts with scope bytes that stand for the caller
	scope  int
	memory lease

	entries []*entry
	byID    map[keys.ID]*entry
	size    int
	count   int
	spool   *spool
}

// begin starts a write, which must be closed.
func (in *Ingress) begin(ctx context.Context, caller *auth.Caller, merge bool) *write {
	w := &write{Ingress: in, ctx: ctx, caller: caller, merge: merge, memory: lease{budget: &in.memory}, byID: map[keys.ID]*entry{}}
	w.key = encoder.AppendField(encoder.AppendField(nil, caller.App), caller.Labels.AppendText(nil))
	w.scope = len(w.key)
	return w
}

func (w *write) close() {
	w.memory.release()
	if w.spool != nil {
		w.spool.close()
	}
}

func (w *write) parse(text []byte) (gts.Series, error) {
	return gts.ParseSeries(text, w.caller.App, w.caller.Labels)
}

// resolve checks class{labels} and returns its name.
func (w *write) resolve(text []byte) (name, error) {
	w.key = append(w.key[:w.scope], text...)
	if known, ok := w.names.get(w.key); ok {
		return known, nil
	}
	series, err := w.parse(text)
	if err != nil {
		return name{}, err
	}
	key := string(w.key)
	n := name{w.Ring.ID(&series), key[w.scope:], max(len(text), len(series.App)+len(series.Class)+bytesOf(series.Labels))}
	w.names.put(key, n)
	return n, nil
}

func bytesOf(labels gts.Labels) (n int) {
	for _, l := range labels {
		n += len(l.Key) + len(l.Value) + 4
	}
	return n
}

// entry returns the chunk's entry for a series. It is good until the next call of endLine.
func (w *write) entry(n name) *entry {
	e := w.byID[n.id]
	if e == nil {
		e = &entry{name: n}
		w.entries, w.byID[n.id] = append(w.entries, e), e
		w.size += entryOverhead + n.size
	}
	return e
}

func (w *write) addPoint(e *entry, p *gts.Point) {
	w.size -= len(e.points.Bytes)
	e.points.Append(p)
	w.size += len(e.points.Bytes)
	w.count++
}

// setAttributes checks k=v,k=v, and folds it into what the chunk already changes for the series.
func (w *write) setAttributes(e *entry, text []byte) error {
	if e.hasAttributes && e.attributeText == string(text) {
		return nil
	}
	series, err := w.parse([]byte(e.text))
	if err != nil {
		return err
	}
	attributes, err := series.ParseAttributes(text)
	if err == nil && w.merge {
		attributes = e.attributes.With(attributes...)
		err = gts.CheckAttributes(attributes)
	}
	w.size += bytesOf(attributes) + len(text) - bytesOf(e.attributes) - len(e.attributeText)
	e.attributes, e.hasAttributes, e.attributeText = attributes, true, string(text)
	return err
}

// endLine accounts for what was added, and moves a full chunk to disk.
func (w *write) endLine() error {
	if err := w.memory.cover(int64(w.size)); err != nil || w.size < chunkBytes {
		return err
	}
	return w.spill()
}

func (w *write) spill() (err error) {
	if err := w.checkMerges(); err != nil {
		return err
	}
	if w.spool == nil {
		if w.spool, err = w.newSpool(); err != nil {
			return err
		}
	}
	err = w.spool.add(w.entries)
	w.entries, w.size = nil, 0
	clear(w.byID)
	return err
}

// checkMerges refuses a merge that would take a series' attributes past the limit.
func (w *write) checkMerges() error {
	q := api.QueryOf(w.caller)
	for _, e := range w.entries {
		if w.merge && len(e.attributes) > 0 {
			q.IDs = append(q.IDs, e.id)
		}
	}
	if len(q.IDs) == 0 {
		return nil
	}
	return w.directory.Find(w.ctx, &q, func(page []*record.Series) error {
		for _, s := range page {
			e := w.byID[s.ID]
			if err := gts.CheckAttributes(s.Attributes.Merged(e.attributes)); err != nil {
				return fault.Invalid.Errorf("Invalid metadata for '%s': once merged, %w.", gts.Excerpt(e.text), err)
			}
		}
		return nil
	})
}

// commit publishes the request, in the order in which it came.
func (w *write) commit() error {
	var err error
	if w.spool == nil {
		if err = w.checkMerges(); err == nil {
			err = w.publish(w.entries)
		}
	} else if err = w.spill(); err == nil {
		err = w.spool.each(w.publish)
	}
	if err == nil {
		w.Ingress.points.Add(float64(w.count))
	}
	return err
}
