package simulation

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

var errKilled = errors.New("the process was killed")

// process is one run of a daemon. Once it is killed it can change nothing, so it hands nothing over.
type process struct {
	name      string
	scheduler *scheduler
	alive     context.Context
	end       context.CancelFunc
	tasks     sync.WaitGroup
	// writing is the write that is between two gates, if any. There is only one at a time: two that waited for
	// the same record would go on together, in an order that is not the scheduler's.
	writing atomic.Pointer[request]
}

func newProcess(s *scheduler, name string) *process {
	alive, end := context.WithCancel(context.Background())
	return &process{name: name, scheduler: s, alive: alive, end: end}
}

func (p *process) run(task func(context.Context) error) {
	p.tasks.Go(func() { _ = task(p.alive) }) // it ends only by being killed
}

func (p *process) kill() {
	p.end()
	p.tasks.Wait()
}

// pass waits at a gate, which is named after the process and the request that it serves, if any.
func (p *process) pass(ctx context.Context, what string) error {
	if p.alive.Err() != nil {
		return errKilled
	}
	ctx, done := wait.AlsoEndedBy(ctx, p.alive)
	defer done()
	name := p.name + " " + what
	r := requestOf(ctx)
	if r != nil {
		name += " for " + r.String()
	}
	if r == nil || r.kind != writing {
		return p.scheduler.pass(ctx, name, func() bool { return true })
	}

	p.writing.CompareAndSwap(r, nil)
	defer p.writing.Store(r)
	return p.scheduler.pass(ctx, name, func() bool { return p.writing.Load() == nil })
}

// call passes one gate before it does something, and another before it returns. So it can fail with or without its effect.
func (p *process) call(ctx context.Context, what string, do func() error) error {
	if err := p.pass(ctx, what); err != nil {
		return err
	}
	if err := do(); err != nil {
		return err
	}
	return p.pass(ctx, "goes on after it "+what)
}

// gatedLog is the log as a process has it.
type gatedLog struct {
	log.Log
	process *process
	// purpose tells apart the gates of two parts of one process.
	purpose string
}

func (l gatedLog) Append(ctx context.Context, records []log.Record) error {
	topic := records[0].Topic
	return l.process.call(ctx, "appends to "+topic.String(), func() error {
		if r := requestOf(ctx); r != nil && topic == log.Metadata {
			r.reachedMetadata = l.process.scheduler.now()
		}
		return l.Log.Append(ctx, records)
	})
}

func (l gatedLog) Ends(ctx context.Context) (log.Offsets, error) {
	tips, err := l.Tips(ctx)
	return tips.Ends, err
}

func (l gatedLog) Tips(ctx context.Context) (tips log.Tips, err error) {
	err = l.process.call(ctx, "asks for the ends "+l.purpose, func() (err error) {
		tips, err = l.Log.Tips(ctx)
		return err
	})
	return tips, err
}

func (l gatedLog) Trim(ctx context.Context, topic log.Topic, partition int32, before int64) error {
	if l.process.alive.Err() != nil {
		return errKilled
	}
	return l.Log.Trim(ctx, topic, partition, before)
}

func (l gatedLog) Read(topic log.Topic, from map[int32]int64) (log.Reader, error) {
	reader, err := l.Log.Read(topic, from)
	return gatedReader{Reader: reader, process: l.process}, err
}

type gatedReader struct {
	log.Reader
	process *process
}

func (r gatedReader) Next(ctx context.Context) ([]log.Record, error) {
	records, err := r.Reader.Next(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.process.pass(ctx, fmt.Sprintf("gets %s record %d", records[0].Topic, records[0].Offset)); err != nil {
		return nil, err
	}
	return records, nil
}

// mortalTable is the table as a process has it. It has no gates, since its callers hold mutexes, which synctest cannot wait out.
type mortalTable struct {
	table.Table
	process *process
}

func (t mortalTable) Put(ctx context.Context, family table.Family, cells []table.Cell) error {
	if t.process.alive.Err() != nil {
		return errKilled
	}
	return t.Table.Put(ctx, family, cells)
}

func (t mortalTable) Delete(ctx context.Context, family table.Family, cells []table.Cell) error {
	if t.process.alive.Err() != nil {
		return errKilled
	}
	return t.Table.Delete(ctx, family, cells)
}

func (t mortalTable) DeleteRows(ctx context.Context, ranges []table.Range, upTo keys.Version) error {
	if t.process.alive.Err() != nil {
		return errKilled
	}
	return t.Table.DeleteRows(ctx, ranges, upTo)
}
