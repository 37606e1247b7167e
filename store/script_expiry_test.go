package store

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// erasuresFrom stands in for the ledger.
func (s *script) erasuresFrom(context.Context, int32) (keys.Version, error) {
	return s.erasureFloor, nil
}

// purge removes the cells that say that complete deletes are not purged, as the leader would.
func (s *script) purge() error {
	return state.EachUnpurged(s.ctx, s.parts.Table, true, s.now.Add(time.Hour), func(cell table.Cell, _ record.Delete) error {
		return s.parts.Table.Delete(s.ctx, table.Meta, []table.Cell{cell})
	})
}

// putNames writes the cells on the lines of a command, and then the checkpoint, as a Directory would.
func (s *script) putNames(t *testing.T, d *datadriven.TestData) error {
	layout := s.parts.Layout
	for line := range strings.Lines(d.Input) {
		words := strings.Fields(line)
		id := idOf(words[0])
		cell := table.Cell{Row: layout.NamesRow(id.Labels), Version: layout.Delta(parseInt(t, words[2]))}
		switch words[1] {
		case "own":
			cell.Row = layout.SeriesRow(id)
		case "page":
			cell.Qualifier = []byte{1}
		}
		if words[3] != "empty" {
			cell.Value = []byte(words[3])
		}
		require.NoError(t, s.parts.Table.Put(s.ctx, table.Meta, []table.Cell{cell}))
	}
	return state.PutCheckpoint(s.ctx, s.parts.Table, layout, 0, state.Directory, proto.Checkpoint{Offset: intArg(t, d, "checkpoint", 0)})
}

// showNames prints the cells that putNames wrote, as it takes them.
func (s *script) showNames(t *testing.T) {
	for _, name := range strings.Split("abcdefgh", "") {
		id := idOf(name)
		rows := []table.Range{table.Row(s.parts.Layout.SeriesRow(id)), table.Row(s.parts.Layout.NamesRow(id.Labels))}
		require.NoError(t, table.Each(s.ctx, s.parts.Table, table.Scan{Family: table.Meta, Ranges: rows}, func(cell table.Cell) error {
			kind, value := "row", "empty"
			switch {
			case cell.Row[0] == keys.KindSeries:
				kind = "own"
			case len(cell.Qualifier) > 0:
				kind = "page"
			}
			if len(cell.Value) > 0 {
				value = string(cell.Value)
			}
			s.printf("%s %s %d %s", name, kind, cell.Version.Offset(), value)
			return nil
		}))
	}
}

// expire takes the round further, after moving the clock if the command says so, and prints where it then stands.
func (s *script) expire(t *testing.T, d *datadriven.TestData, c *consumer) error {
	after := "0s"
	d.MaybeScanArgs(t, "after", &after)
	by, err := time.ParseDuration(after)
	require.NoError(t, err)
	s.now = s.now.Add(by)
	if err := c.expirer.advance(s.ctx, nil); err != nil {
		return err
	}

	expiry, err := state.LoadExpiry(s.ctx, s.parts.Table, s.parts.Layout, 0)
	require.NoError(t, err)
	if r := expiry.Round; r != nil {
		s.printf("round: data=%d fence=%d metadata=%d age=%v", r.DataOffset, r.Fence, r.MetadataOffset, time.Duration(r.Age))
	}
	if h := expiry.Horizon; h.Fence > 0 {
		s.printf("horizon: data=%d fence=%d", h.Offset, h.Fence)
	}
	return nil
}
