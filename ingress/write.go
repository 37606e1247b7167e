package ingress

import (
	"context"
	"io"
	"net/http"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// write gathers one request, whatever its protocol. Nothing is published before commit.
type write struct {
	*Ingress
	ctx    context.Context
	caller *auth.Caller
	// merge says that attributes are merged into those of the series rather than replace them.
	merge bool
	// partial says that what is within the app's limits is kept even if the rest is refused.
	partial bool
	// restoring says that the points come from a backup, whose series' attributes are not those that they were written under.
	restoring bool

	limit    limits.Limit
	admitted map[keys.ID]bool // the new series that count against the limit
	refusal  error
	// blockedAttributes holds the attributes that brought series under a block, for the later chunks. Such a series may not be listed.
	blockedAttributes map[keys.ID]gts.Labels

	key      []byte // into the cache of names; starts with scope bytes that stand for the protocol and the caller
	scope    int
	previous *name
	classes  map[string]*record.Classes // so that new names share them

	chunk   *chunk
	current *part // of the last use
	changed map[keys.ID]*change
	count   int
	reading int // memory that the protocol's reader holds
	memory  lease
	spool   *spool
}

// begin starts a write, which must be closed. Texts that are alike in two protocols are kept apart.
func (in *Ingress) begin(ctx context.Context, caller *auth.Caller, protocol byte) *write {
	w := &write{Ingress: in, ctx: ctx, caller: caller, memory: lease{budget: &in.memory}, chunk: in.chunks.Get().(*chunk)}
	w.key = encoder.AppendField(append(make([]byte, 0, 256), protocol), encoder.AppendLabels(nil, caller.App, caller.Labels))
	w.scope = len(w.key)
	return w
}

// open returns the body of a client's request, if the app and the server can take it now.
func (w *write) open(r *http.Request) (io.Reader, error) {
	w.limit = w.Limits.Of(w.caller.App)
	if err := w.charge(0); err != nil {
		return nil, err
	} else if err := w.memory.cover(1); err != nil {
		return nil, err
	} else if err := w.KeepsUp(w.ctx, w.caller.Ends[log.Data]); err != nil {
		return nil, err
	}
	return api.Body(r, int64(w.config.MaxRequest))
}

func (w *write) close() {
	w.chunk.reset()
	w.chunks.Put(w.chunk)
	w.memory.release()
	if w.spool != nil {
		w.spool.close()
	}
}

// text returns a name as the request wrote it.
func (w *write) text(n *name) string { return n.key[w.scope:] }

// expected returns the name that is likely to come next, or nil.
func (w *write) expected() *name {
	if w.previous != nil {
		if n := w.previous.next.Load(); n != &w.names.evicted {
			return n
		}
	}
	return nil
}

// lookUp returns the name that was made of text, or nil.
func (w *write) lookUp(text []byte) *name {
	n := w.expected()
	if n != nil && w.text(n) == string(text) {
		w.previous = n
	} else if n = w.previous; n == nil || w.text(n) != string(text) {
		w.key = append(w.key[:w.scope], text...)
		if n = w.names.get(w.key); n != nil {
			w.names.link(w.previous, n)
			w.previous = n
		}
	}
	return n
}

// remember makes a name of text, which stands for those labels and, at first, those classes.
func (w *write) remember(text []byte, labels gts.Labels, classes *record.Classes, prefix int) *name {
	w.key = encoder.AppendLabels(append(w.key[:w.scope], text...), w.caller.App, labels)
	both, split := string(w.key), w.scope+len(text)
	n := &name{key: both[:split], labels: both[split:], id: w.Ring.LabelsID(w.key[split:]), prefix: prefix}
	n.classes.Store(classes)
	n = w.names.put(n)
	w.names.link(w.previous, n)
	w.previous = n
	w.chunk.size += n.size()
	return n
}

// classesOf returns some classes of the caller's app. Calls with the same key get the same ones.
func (w *write) classesOf(key string, names ...string) *record.Classes {
	if known := w.classes[key]; known != nil {
		return known
	}
	classes := &record.Classes{Names: names, IDs: make([]uint64, len(names))}
	for i, class := range names {
		classes.IDs[i] = w.Ring.ClassID(w.caller.App, class)
		w.chunk.size += len(class) + 32
	}
	if w.classes == nil {
		w.classes = map[string]*record.Classes{}
	}
	w.classes[key] = classes
	return classes
}

// use says which series the points that follow belong to. It holds until the next call of endLine.
func (w *write) use(n *name, classes *record.Classes) {
	p := w.chunk.part(w.Layout.Partition(keys.ID{Labels: n.id}))
	if u := (use{n, classes}); len(p.uses) == 0 || p.uses[len(p.uses)-1] != u {
		p.uses = append(p.uses, u)
		w.chunk.size += useBytes
	}
	w.current = p
}

func (w *write) addPoint(id keys.ID, p *gts.Point) {
	points := &w.current.points
	before := len(points.Payload)
	points.Add(id, p)
	w.chunk.size += len(points.Payload) - before
	w.current.count++
	w.count++
}

// endLine accounts for what was added, and moves a full chunk to disk.
func (w *write) endLine() error {
	if err := w.memory.cover(int64(w.chunk.size + w.reading)); err != nil || w.chunk.size < chunkBytes {
		return err
	}
	return w.spill()
}

func (w *write) spill() (err error) {
	if err := w.check(); err != nil {
		return err
	}
	if w.spool == nil {
		if w.spool, err = w.newSpool(); err != nil {
			return err
		}
	}
	err = w.spool.add(w.chunk)
	w.chunk.reset()
	clear(w.classes)
	return err
}

// check does what may still refuse the request once a chunk is parsed.
func (w *write) check() error {
	if err := w.settleChanges(); err != nil {
		return err
	}
	return w.admitSeries()
}

// commit publishes the request, in the order in which it came.
func (w *write) commit() error {
	finish, publish := w.check, w.publish
	if w.spool != nil {
		finish, publish = w.spill, func() error { return w.spool.each(w.chunk, &w.names, w.publish) }
	}
	if err := finish(); err != nil {
		return err
	} else if err := w.charge(w.count); err != nil {
		return err
	} else if err := publish(); err != nil {
		return err
	}
	w.points.Add(float64(w.count))
	w.Written.Add(w.count)
	return w.refusal
}
