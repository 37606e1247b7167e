package storage

import (
	"errors"
	"fmt"
	"sync"

	"github.com/weftdb/weft/internal/query/sample"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
)

// reading collects the points of one FETCH. The storage calls it from several goroutines.
type reading struct {
	*sample.Options
	token string
	// chosen has the series, which come without points.
	chosen
	// kind, unless it is Undefined, is what each value is converted to.
	kind warpscript.Kind
	// mixed keeps each value's own type, in an encoder.
	mixed bool
	// keepStale has stale markers read as points. Otherwise they do not even count toward a number of points.
	keepStale bool
	// sink, if set, gets the points, and the series get what it makes of them.
	sink warpscript.Sink

	// outcomes has one for each series.
	outcomes []outcome
	// encoders has one for each series that was read, if the reading is mixed.
	encoders []*warpscript.Encoder

	// mu guards the fields below, and the stack.
	mu                    sync.Mutex
	stack                 *warpscript.Stack
	points, bytes         int64
	mostPoints, mostBytes int64
	overLimit             error
	// idle is the collectors that no batch is using.
	idle []*collector
	// sinkFailures has what the sink has said of a series, by its index.
	sinkFailures map[int]*warpscript.Error
}

// outcome is what has come of reading a series.
type outcome uint8

const (
	noPoints outcome = iota
	somePoints
	// widened is for a series whose newest points went to the sink as longs, and which then had a double.
	// It is read again, as doubles from the start.
	widened
)

// canSink reports whether a series is sure to give the same points, newest first, each time that it is read.
func (r *reading) canSink() bool { return !r.mixed && r.Post == 0 && r.Sample == 1 }

// run reads the series.
func (r *reading) run(s *warpscript.Stack) {
	r.stack = s
	r.mostPoints, r.mostBytes = s.Limits.Fetch-s.Fetched, s.Limits.Memory
	r.overLimit = fmt.Errorf("the script reads more than the limit of %d points, or of %d MiB", s.Limits.Fetch, s.Limits.Memory>>20)
	r.outcomes = make([]outcome, len(r.series))
	r.sinkFailures = map[int]*warpscript.Error{}
	if r.mixed {
		r.encoders = make([]*warpscript.Encoder, len(r.series))
	}
	storage := storageOf(s)
	err := r.read(storage, r.chosen, func(i int) int { return i })
	if err == nil {
		err = r.readWidened(storage)
	}
	s.Fetched += r.points
	if errors.Is(err, r.overLimit) {
		err = r.overLimit
	}
	s.Must(err)
}

func (r *reading) readWidened(storage warpscript.Storage) error {
	var indexes []int
	for i, o := range r.outcomes {
		if o == widened {
			indexes = append(indexes, i)
		}
	}
	return r.read(storage, r.pick(indexes), func(i int) int { return indexes[i] })
}

// read reads some of the series. indexOf gives the place of each among all.
func (r *reading) read(storage warpscript.Storage, some chosen, indexOf func(int) int) error {
	if len(some.series) == 0 {
		return nil
	}
	batcher, batches := storage.(warpscript.BatchReader)
	if !batches || r.Post > 0 {
		return r.readTogether(storage, some.names(), indexOf)
	}
	if !r.scans() {
		return nil
	}
	asked := warpscript.BatchRead{Token: r.token, Keys: some.keys, Span: r.ScanSpan(), Lazy: r.Lazy()}
	if some.keys == nil {
		asked.Names = some.names()
	}
	return batcher.ReadBatches(r.stack.Context(), asked, func(batch warpscript.Batch) error { return r.readBatch(batch, indexOf) })
}

// scans reports whether any point of the range, or before it, is wanted.
func (r *reading) scans() bool { return r.Count > 0 && !r.ScanSpan().Empty() }

// readBatch has one collector take the series of a batch in turn.
func (r *reading) readBatch(batch warpscript.Batch, indexOf func(int) int) error {
	c := r.takeCollector()
	current := -1
	err := batch(func(i int, block *gts.Points) (bool, error) {
		if i != current {
			if err := c.finish(); err != nil {
				return false, err
			}
			current = i
			c.begin(indexOf(i))
		}
		return c.addBlock(block)
	})
	if err == nil {
		err = c.finish()
	}
	if err == nil {
		err = r.count(c)
	}
	if err == nil {
		r.returnCollector(c)
	}
	return err
}

func (r *reading) takeCollector() *collector {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.idle) == 0 {
		return newCollector(r)
	}
	last := len(r.idle) - 1
	c := r.idle[last]
	r.idle = r.idle[:last]
	return c
}

func (r *reading) returnCollector(c *collector) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.idle = append(r.idle, c)
}

// readTogether gives each series a collector of its own, since none is known to be complete before all are.
func (r *reading) readTogether(storage warpscript.Storage, names []warpscript.Metadata, indexOf func(int) int) error {
	collectors := make([]*collector, len(names))
	for i := range collectors {
		collectors[i] = newCollector(r)
		collectors[i].begin(indexOf(i))
		if r.Post > 0 {
			if err := r.readAfter(storage, names[i:i+1], collectors[i]); err != nil {
				return err
			}
		}
	}
	if r.scans() {
		err := storage.Read(r.stack.Context(), r.token, names, r.ScanSpan(), r.Lazy(), func(i int, block *gts.Points) (bool, error) {
			more, err := collectors[i].addBlock(block)
			if err != nil {
				return false, err
			}
			return more, r.count(collectors[i])
		})
		if err != nil {
			return err
		}
	}
	for _, c := range collectors {
		if err := c.finish(); err != nil {
			return err
		}
		if err := r.count(c); err != nil {
			return err
		}
	}
	return nil
}

// wanted returns the points of a block that count, which may be none.
func (r *reading) wanted(block *gts.Points) *gts.Points {
	if r.keepStale || (block.OneShape() && block.Shapes[0].Kind() == gts.KindLong) {
		return block
	}
	return block.WithoutStale()
}

// readAfter gives a collector the boundary after the range of its series, which is the only one in name.
func (r *reading) readAfter(storage warpscript.Storage, name []warpscript.Metadata, c *collector) error {
	after, err := r.After(func(span gts.Span, lazy bool, visit func(*gts.Points) bool) error {
		return storage.Read(r.stack.Context(), r.token, name, span, lazy, func(_ int, block *gts.Points) (bool, error) {
			block = r.wanted(block)
			return block.Len() == 0 || visit(block), nil
		})
	})
	if err != nil {
		return err
	}
	var p gts.Point
	for j := range after.Len() {
		after.Get(j, &p)
		c.sampler.Add(&p)
	}
	return r.count(c)
}

// count charges the script for what a collector has taken since the last time, and returns its error if it has one.
func (r *reading) count(c *collector) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	taken := c.bytes
	r.points += int64(c.points)
	r.bytes += int64(taken)
	c.points, c.bytes = 0, 0
	if r.points > r.mostPoints || r.bytes > r.mostBytes {
		return r.overLimit
	}
	if failure := r.stack.Catch(func() { r.stack.Alloc(taken, 1) }); failure != nil {
		return failure
	}
	return c.err
}

// useStack lends the stack to a drain.
func (r *reading) useStack(work func(*warpscript.Stack)) *warpscript.Error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.stack.Catch(func() { work(r.stack) })
}

func (r *reading) noteSinkFailure(series int, failure *warpscript.Error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sinkFailures[series] = failure
}
