package importer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/gts"
)

const (
	// lanes is how many requests may be under way. A series keeps to one lane, so its last row wins.
	lanes        = 4
	requestBytes = 1 << 20
	slotOverhead = 100
)

// Sender is the Sink that writes to a server. It waits for one that is busy. Call Flush at the end, even after an error.
type Sender struct {
	ctx    context.Context
	fail   context.CancelCauseFunc
	client *client.Client
	onBad  func(*BadRow) error
	stored atomic.Int64
	lanes  [lanes]lane
	time   int64
	stamp  []byte

	// OpenTSDB's lines, and where they are from.
	puts    []byte
	file    string
	numbers []int
}

type lane struct {
	slots   map[string]*slot
	order   []*slot
	size    int
	points  int64
	body    []byte
	sending sync.WaitGroup
}

// slot holds the lines of one series in the next request.
type slot struct {
	lane  *lane // nil once sent
	named *Series
	lines []byte
	hint  int
}

// NewSender returns a sender. onBad is told of OpenTSDB's lines that the server refuses.
func NewSender(ctx context.Context, c *client.Client, onBad func(*BadRow) error) *Sender {
	s := &Sender{client: c, onBad: onBad}
	s.ctx, s.fail = context.WithCancelCause(ctx)
	return s
}

// Stored returns the number of points that the server has acknowledged.
func (s *Sender) Stored() int64 { return s.stored.Load() }

// Add implements Sink.
func (s *Sender) Add(series *Series, p *gts.Point) error {
	at := series.slot
	if at == nil || at.lane == nil {
		if err := s.sendPuts(); err != nil {
			return err
		}
		at = s.slotOf(series)
	}
	before, l := len(at.lines), at.lane
	double := math.Float64frombits(p.Bits)
	placeless := !p.HasPosition && !p.HasElevation
	switch {
	case at.named != series:
		at.lines = p.AppendExactLine(at.lines, series.Text)
		at.named = series
	case placeless && p.Kind == gts.KindLong:
		at.lines = append(at.lines, s.stampOf(p.Time)...)
		at.lines = append(gts.AppendLong(at.lines, int64(p.Bits)), '\n')
	case placeless && p.Kind == gts.KindDouble && !math.IsNaN(double):
		at.lines = append(at.lines, s.stampOf(p.Time)...)
		at.lines = append(gts.AppendDouble(at.lines, double), '\n')
	default:
		at.lines = p.AppendExactLine(at.lines, nil)
	}
	l.points++
	l.size += len(at.lines) - before
	if l.size < requestBytes {
		return nil
	}
	return s.send(l)
}

// stampOf returns the start of a line that has no place. The points of a row share it.
func (s *Sender) stampOf(t int64) []byte {
	if t != s.time || s.stamp == nil {
		s.time = t
		s.stamp = gts.AppendLong(append(s.stamp[:0], '='), t)
		s.stamp = append(s.stamp, "// "...)
	}
	return s.stamp
}

func (s *Sender) slotOf(series *Series) *slot {
	name := series.name()
	l := &s.lanes[series.id%lanes]
	at := l.slots[string(name)]
	if at == nil {
		at = &slot{lane: l}
		if l.slots == nil {
			l.slots = map[string]*slot{}
		}
		if series.slot != nil { // it will likely need as much as last time
			at.lines = make([]byte, 0, min(series.slot.hint+series.slot.hint/8, 4096))
		}
		l.slots[string(name)] = at
		l.order = append(l.order, at)
		l.size += slotOverhead
	}
	series.slot = at
	return at
}

func (s *Sender) send(l *lane) error {
	l.sending.Wait()
	if s.ctx.Err() != nil || l.points == 0 {
		return context.Cause(s.ctx)
	}
	l.body = l.body[:0]
	for _, at := range l.order {
		l.body = append(l.body, at.lines...)
		*at = slot{hint: len(at.lines)}
	}
	points := l.points
	clear(l.slots)
	l.order, l.size, l.points = l.order[:0], 0, 0
	l.sending.Go(func() {
		if err := s.client.UpdatePatiently(s.ctx, l.body); err != nil {
			s.fail(err)
		} else {
			s.stored.Add(points)
		}
	})
	return nil
}

func (s *Sender) drain() error {
	for i := range s.lanes {
		_ = s.send(&s.lanes[i]) // its error is the one returned below
	}
	for i := range s.lanes {
		s.lanes[i].sending.Wait()
	}
	return context.Cause(s.ctx)
}

// Flush returns once all that was added is durable.
func (s *Sender) Flush() error {
	if err := s.drain(); err != nil {
		return err
	}
	return s.sendPuts()
}

// Put takes a line of OpenTSDB.
func (s *Sender) Put(file string, number int, line []byte) error {
	// With so few lines the reply names every bad one.
	if file != s.file || len(s.puts) >= requestBytes || len(s.numbers) == opentsdb.MaxLineErrors {
		if err := s.Flush(); err != nil {
			return err
		}
	}
	s.file = file
	s.puts = append(append(s.puts, line...), '\n')
	s.numbers = append(s.numbers, number)
	return nil
}

func (s *Sender) sendPuts() error {
	if len(s.numbers) == 0 {
		return nil
	}
	batch, numbers := s.puts, s.numbers
	s.puts, s.numbers = batch[:0], numbers[:0]
	outcome, err := s.client.PutLines(s.ctx, batch)
	s.stored.Add(int64(outcome.Success))
	if err == nil && outcome.OverLimit != "" {
		err = errors.New(outcome.OverLimit)
	}
	if err != nil {
		return fmt.Errorf("%s, from line %d: %w", s.file, numbers[0], err)
	}
	texts := bytes.Split(batch, []byte("\n"))
	for _, bad := range outcome.Errors {
		text := texts[bad.Line-1]
		cause := fmt.Errorf("%s, in %q", bad.Error, gts.Excerpt(text))
		if err := s.onBad(&BadRow{File: s.file, Place: fmt.Sprint("line ", numbers[bad.Line-1]), Cause: cause, Text: string(text)}); err != nil {
			return err
		}
	}
	return nil
}
