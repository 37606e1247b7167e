package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// spy sees calls to a table and a log before they are made, and can make them fail.
type spy struct {
	// saw, if set, is told of each call but for those that it makes itself. Only a test with one goroutine may set it.
	saw func(call string)

	// mu guards the fields below it.
	mu sync.Mutex
	// The next call whose description starts with failing fails, and if lasting so does every later one.
	failing string
	lasting bool
	// fatal makes the failure one that may not pass, and partly lets a Put write its first cell before it.
	fatal, partly bool
	// hung, if set, keeps Puts waiting until it is closed.
	hung chan struct{}
}

// keepFailing makes calls fail until it is called again. The empty string stands for none.
func (s *spy) keepFailing(call string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failing = call
	s.lasting = true
}

func (s *spy) before(call string) error {
	if saw := s.saw; saw != nil {
		s.saw = nil
		saw(call)
		s.saw = saw
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failing == "" || !strings.HasPrefix(call, s.failing) {
		return nil
	}
	if !s.lasting {
		s.failing = ""
	}
	if s.fatal {
		return fmt.Errorf("%s failed", call)
	}
	return fault.Unavailable.Errorf("%s failed", call)
}

// keepFailingFatally is keepFailing with failures that may not pass.
func (s *spy) keepFailingFatally(call string) {
	s.mu.Lock()
	s.fatal = true
	s.mu.Unlock()
	s.keepFailing(call)
}

// hang keeps Puts waiting until release is called.
func (s *spy) hang() (release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	hung := make(chan struct{})
	s.hung = hung
	return func() { close(hung) }
}

type spiedTable struct {
	table.Table
	spy *spy
}

func (t spiedTable) Put(ctx context.Context, family table.Family, batch []table.Cell) error {
	if len(batch) == 0 {
		return nil
	}
	t.spy.mu.Lock()
	hung, partly := t.spy.hung, t.spy.partly
	t.spy.mu.Unlock()
	if hung != nil {
		<-hung
	}
	if err := t.spy.before("put " + kindOf(family, batch[0])); err != nil {
		if partly {
			return errors.Join(err, t.Table.Put(ctx, family, batch[:1]))
		}
		return err
	}
	return t.Table.Put(ctx, family, batch)
}

func (t spiedTable) Delete(ctx context.Context, family table.Family, batch []table.Cell) error {
	if len(batch) == 0 {
		return nil
	}
	if err := t.spy.before("remove " + kindOf(family, batch[0])); err != nil {
		return err
	}
	return t.Table.Delete(ctx, family, batch)
}

func (t spiedTable) DeleteRows(ctx context.Context, ranges []table.Range, upTo keys.Version) error {
	if err := t.spy.before("remove rows"); err != nil {
		return err
	}
	return t.Table.DeleteRows(ctx, ranges, upTo)
}

func (t spiedTable) Scan(ctx context.Context, scan table.Scan) table.Scanner {
	// A look at the cutoff comes before every Put of points, and would only clutter the traces.
	if len(scan.Ranges) == 1 && bytes.HasPrefix(scan.Ranges[0].Start, []byte{keys.KindState, 'e'}) {
		return t.Table.Scan(ctx, scan)
	}
	if err := t.spy.before(fmt.Sprintf("scan %c", scan.Family)); err != nil {
		return failedScanner{err: err}
	}
	return t.Table.Scan(ctx, scan)
}

func (t spiedTable) Sync(ctx context.Context) error {
	if err := t.spy.before("sync"); err != nil {
		return err
	}
	return t.Table.Sync(ctx)
}

type failedScanner struct{ err error }

func (s failedScanner) Next() (table.Cell, error) { return table.Cell{}, s.err }
func (failedScanner) SkipTo([]byte)               {}
func (failedScanner) Close()                      {}

// kindOf says what a cell is, by the rows of docs/formats.md.
func kindOf(family table.Family, cell table.Cell) string {
	if family == table.Values {
		return kindOfValue(cell)
	}
	switch cell.Row[1] {
	case 'h':
		return "reach of " + log.Topic(cell.Row[2]).String()
	case 's':
		return "to-do"
	case 'p':
		if state.Consumer(cell.Qualifier[0]) == state.StoreData {
			return "checkpoint of data"
		}
		return "checkpoint of metadata"
	default:
		return "state"
	}
}

func kindOfValue(cell table.Cell) string {
	h, err := cells.ParseHeader(&cell)
	switch {
	case err != nil:
		return "damage"
	case h.IsMarker():
		return "marker"
	case h.Version.IsPacked():
		return "packed"
	default:
		return "delta"
	}
}

type spiedLog struct {
	log.Log
	spy *spy
}

func (l spiedLog) Append(ctx context.Context, records []log.Record) error {
	if err := l.spy.before("append to " + records[0].Topic.String()); err != nil {
		return err
	}
	return l.Log.Append(ctx, records)
}

func (l spiedLog) Trim(ctx context.Context, topic log.Topic, partition int32, before int64) error {
	if err := l.spy.before(fmt.Sprintf("trim %s below %d", topic, before)); err != nil {
		return err
	}
	return l.Log.Trim(ctx, topic, partition, before)
}
