// Package tokenlist keeps the list of the tokens that a server has made or admitted, with their last use.
//
// The list is in the table, a sealed cell for each token. It holds no token and no label's value, and nothing is admitted or
// refused by it. Each server gathers its uses in memory, and Run writes them: a token's first at once, and later ones at intervals.
package tokenlist

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// batchTokens is how many tokens one Put, or one frame of a backup, holds.
const batchTokens = 1024

// Parts is what a List works with.
type Parts struct {
	Table table.Table
	Ring  *keys.Ring
	// Format may be nil.
	Format   *format.InUse
	Logger   *slog.Logger
	Deadline time.Duration
	Now      func() time.Time
}

// List is safe for concurrent use.
type List struct {
	table    table.Table
	ring     *keys.Ring
	format   *format.InUse
	logger   *slog.Logger
	deadline time.Duration
	now      func() time.Time

	// firstUse wakes Run.
	firstUse chan struct{}

	mu sync.Mutex // guards the rest
	// recent holds the tokens that were used lately, by id, and fresh those of them that have not been written yet.
	recent map[string]*use
	fresh  []*use
}

// New returns a list that writes no use before Run or Flush.
func New(p Parts) *List {
	return &List{
		table: p.Table, ring: p.Ring, format: p.Format, logger: p.Logger, deadline: p.Deadline, now: p.Now,
		firstUse: make(chan struct{}, 1), recent: map[string]*use{},
	}
}

func prefix() []byte { return []byte{keys.KindState, 't'} }

// SealedRows returns the rows of the list.
func SealedRows() table.SealedRows {
	return table.SealedRows{Purpose: keys.ForTokenList, Ranges: []table.Range{table.Prefix(prefix())}}
}

// entryOf returns what is kept of a grant. lastUsed is in milliseconds, or 0.
func (l *List) entryOf(grant auth.Grant, lastUsed int64) *proto.ListedToken {
	entry := &proto.ListedToken{Marks: grant.Marks(l.ring), LastUsed: lastUsed}
	for _, label := range grant.Labels {
		entry.LabelKeys = append(entry.LabelKeys, label.Key)
	}
	grant.Labels = nil
	grant.Capabilities = nil
	entry.Grant = grant.Proto()
	return entry
}

// put writes entries. A cell's version comes from its last use, so the latest stands whichever server writes last.
func (l *List) put(ctx context.Context, entries []*proto.ListedToken) error {
	ctx, cancel := context.WithTimeout(ctx, l.deadline)
	defer cancel()
	cells := make([]table.Cell, len(entries))
	for i, entry := range entries {
		row := append(prefix(), entry.Grant.ID...)
		value := l.ring.Seal(nil, keys.ForTokenList, proto.Append(nil, entry), row)
		cells[i] = table.Cell{Row: row, Version: keys.Version(entry.LastUsed + 1), Value: value}
	}
	if err := l.table.Put(ctx, table.Meta, cells); err != nil {
		return fmt.Errorf("writing the list of tokens: %w", err)
	}
	return nil
}

// Add lists a token that has just been made, and returns once that is durable.
func (l *List) Add(ctx context.Context, grant auth.Grant) error {
	if err := l.put(ctx, []*proto.ListedToken{l.entryOf(grant, 0)}); err != nil {
		return err
	}
	return l.table.Sync(ctx)
}

// Each visits the listed tokens in the order of their ids, once this server's uses are written.
func (l *List) Each(ctx context.Context, visit func(*proto.ListedToken) error) error {
	if err := l.Flush(ctx); err != nil {
		return err
	}
	return table.Each(ctx, l.table, table.Scan{Family: table.Meta, Ranges: SealedRows().Ranges}, func(c table.Cell) error {
		entry, err := l.open(c)
		if err != nil {
			return fmt.Errorf("reading token %s in the list: %w", c.Row[len(prefix()):], err)
		}
		return visit(entry)
	})
}

func (l *List) open(c table.Cell) (*proto.ListedToken, error) {
	plain, err := l.ring.Open(nil, keys.ForTokenList, c.Value, c.Row)
	if err != nil {
		return nil, err
	}
	entry := new(proto.ListedToken)
	return entry, proto.Unmarshal(plain, entry)
}

// Export gives a backup the list, some tokens at a time.
func (l *List) Export(ctx context.Context, write func(*proto.Annex) error) error {
	var some []*proto.ListedToken
	err := l.Each(ctx, func(entry *proto.ListedToken) error {
		some = append(some, entry)
		if len(some) < batchTokens {
			return nil
		}
		full := some
		some = nil
		return write(&proto.Annex{Tokens: full})
	})
	if err != nil || len(some) == 0 {
		return err
	}
	return write(&proto.Annex{Tokens: some})
}

// Import adds the tokens of a backup, unless it is of another key ring, whose identity is given: those do not work here.
func (l *List) Import(ctx context.Context, annex *proto.Annex, identity []byte) error {
	if identity != nil {
		return nil
	}
	for some := range slices.Chunk(annex.Tokens, batchTokens) {
		if err := l.put(ctx, some); err != nil {
			return err
		}
	}
	return nil
}
