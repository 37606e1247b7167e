package server_test

import (
	"bytes"
	"context"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// overtaken is a table that calls a function once, when a scan for stored bytes has taken its snapshot of a row.
type overtaken struct {
	table.Table
	row       *atomic.Pointer[[]byte]
	meanwhile func()
}

func (o overtaken) Scan(ctx context.Context, s table.Scan) table.Scanner {
	scanner := o.Table.Scan(ctx, s)
	row := o.row.Load()
	if row == nil || !s.AsStored || !bytes.HasPrefix(*row, s.Ranges[0].Start) {
		return scanner
	}
	o.row.Store(nil)
	var read replayed
	for cell, err := scanner.Next(); ; cell, err = scanner.Next() {
		if read.end = err; err != nil {
			break
		}
		read.cells = append(read.cells, cell)
	}
	scanner.Close()
	o.meanwhile()
	return &read
}

type replayed struct {
	table.Scanner
	cells []table.Cell
	end   error
}

func (r *replayed) Next() (table.Cell, error) {
	if len(r.cells) == 0 {
		return table.Cell{}, r.end
	}
	cell := r.cells[0]
	r.cells = r.cells[1:]
	return cell, nil
}

func (*replayed) Close() {}

func TestResealingDoesNotWriteBackWhatWasErasedMeanwhile(t *testing.T) {
	t.Parallel()
	var d *deploy.Deployment
	var row atomic.Pointer[[]byte]
	var u suite.User
	erase := func() {
		r, err := u.Writer().Erase(t.Context(), contract.ErasureRequest{Selector: "c{}"})
		assert.NoError(t, err)
		_, err = u.Reader().AwaitPurged(t.Context(), r, nil)
		assert.NoError(t, err)
	}
	l := wrapped(t, func(opened *deploy.Deployment) { d, opened.Table = opened, overtaken{opened.Table, &row, erase} })
	u = l.User(t, "app")
	u.Write("1// c{} 1")
	u.Compact()
	l.Config.EncryptValues = true
	l.Restart()

	row.Store(new(d.Layout.MarkerRow(d.Ring.ID(&gts.Series{App: "app", Class: "c"}))))
	u.Fsck(contract.FsckOptions{Reseal: true})
	require.Nil(t, row.Load())
	for _, cell := range stored(t, d, table.Values, []byte{keys.KindValues}) {
		h, err := cells.ParseHeader(&cell)
		require.NoError(t, err)
		require.True(t, h.IsMarker(), "the erased cell is back")
	}
}
