package cells

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
)

// hold returns a target with a head of many small blocks, which may overlap.
func (h *history) hold() Target {
	target := Target{ID: h.id}
	for range 1 + h.r.IntN(12) {
		h.offset++
		var w encoder.RunWriter
		first := h.span().First
		for range 1 + h.r.IntN(4) {
			at := first + h.r.Int64N(10)
			w.Append(&gts.Point{Time: at, Value: gts.Long(h.offset)})
			h.want[at] = h.offset
		}
		target.Head = append(target.Head, w.Run()...)
	}
	target.HeadVersion = h.layout.Delta(h.offset)
	return target
}

func (h *history) flushHead(target Target) {
	var points gts.Points
	require.NoError(h, encoder.DecodeRun(target.Head, &points))
	batch := Batch{Table: h.table, Layout: h.layout}
	require.NoError(h, batch.AddPoints(h.Context(), Header{ID: h.id, Version: target.HeadVersion}, points, nil))
	require.NoError(h, batch.Write(h.Context()))
}

func (h *history) change(times int) {
	for range times {
		switch choice := h.r.IntN(4); choice {
		case 0:
			h.flush()
		case 1:
			h.pack(h.anyRow())
		default:
			h.delete(choice == 2)
		}
	}
}

func TestAHeadIsMergedInPartsWhateverHappensAfterItIsTaken(t *testing.T) {
	in := newTable(t)
	for seed := range 100 {
		h := newHistory(t, in, seed)
		h.flush()
		h.change(h.r.IntN(4))
		target := h.hold()
		if seed%2 == 0 {
			h.flushHead(target)
			h.change(h.r.IntN(4))
		}
		target.Span = gtstest.Pick(h.r, gts.AllTime(), h.span())
		want := map[int64]int64{}
		for at, value := range h.want {
			if target.Span.Contains(at) {
				want[at] = value
			}
		}

		for _, lazy := range []bool{false, true} {
			got, left := map[int64]int64{}, target.Span
			visit := func(_ int, block *gts.Points) (bool, error) {
				require.True(t, left.Covers(block.Span()), "seed %d: the blocks are out of order", seed)
				left = left.Before(block.Times[0])
				for i, at := range block.Times {
					got[at] = int64(block.Values[i])
				}
				return true, nil
			}
			reader := Reader{Table: in, Layout: h.layout}
			require.NoError(t, reader.Read(t.Context(), Read{Targets: []Target{target}, Lazy: lazy, Visit: visit}))
			require.Equal(t, want, got, "seed %d, lazy %t", seed, lazy)
		}
	}
}

func TestOnlyTheBlocksOfAHeadThatAreReadAreDecoded(t *testing.T) {
	h := newHistory(t, newTable(t), 1)
	var w encoder.RunWriter
	for at := range int64(5000) {
		w.Append(&gts.Point{Time: at, Value: gts.Long(at)})
	}
	head := w.Run()
	for i := range len(head) - 1 {
		head[i].Bytes = []byte{0xff}
	}
	readLast := func(span gts.Span, lazy bool) (last int64, err error) {
		visit := func(_ int, block *gts.Points) (bool, error) {
			last = block.Span().Last
			return false, nil
		}
		reader := Reader{Table: h.table, Layout: h.layout}
		err = reader.Read(t.Context(), Read{Targets: []Target{{ID: h.id, Span: span, Head: head, HeadVersion: 2}}, Lazy: lazy, Visit: visit})
		return last, err
	}

	last, err := readLast(gts.AllTime(), true)
	require.NoError(t, err)
	require.EqualValues(t, 4999, last)
	last, err = readLast(gts.AllTime().After(4998), false)
	require.NoError(t, err)
	require.EqualValues(t, 4999, last)
	_, err = readLast(gts.AllTime(), false)
	require.ErrorIs(t, err, fault.Corrupt)
}
