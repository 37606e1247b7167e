package backup

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/proto"
)

// contents takes a backup, and returns the times that it holds and its gaps, by class.
func (f *fixture) contents(t *testing.T) (times map[string][]int64, gaps map[string][]gts.Span) {
	var file bytes.Buffer
	taken := f.take(t, &file)
	times, gaps = map[string][]int64{}, map[string][]gts.Span{}
	var listed int64
	summary, err := Check(bytes.NewReader(file.Bytes()), f.Ring, func(gap Gap) error {
		require.Contains(t, gap.Cause, "row ")
		gaps[gap.Series.Class] = append(gaps[gap.Series.Class], gap.Span)
		listed++
		return nil
	})
	require.NoError(t, err)
	require.Equal(t, []int64{listed, listed}, []int64{taken.Gaps, summary.Gaps})

	require.NoError(t, read(&file, f.Ring, func(_ byte, m proto.Message) error {
		frame, _ := m.(*proto.BackedUp)
		if frame == nil {
			return nil
		}
		for _, backedUp := range frame.Series {
			s, err := seriesOf(backedUp)
			require.NoError(t, err)
			require.NotContains(t, times, s.Class)
			times[s.Class] = nil
			for _, cell := range backedUp.Cells {
				var points gts.Points
				require.NoError(t, new(encoder.Codec).DecodeCell(cell, &points))
				for i := points.Len() - 1; i >= 0; i-- {
					var p gts.Point
					points.Get(i, &p)
					times[s.Class] = append(times[s.Class], p.Time)
				}
			}
		}
		return nil
	}))
	return times, gaps
}

func TestADamagedCellIsLeftOutWithWhatItOverwrote(t *testing.T) {
	f := newFixture(t)
	f.Write("sound{}", 1, 2)
	s := f.Write("hurt{}", 1, 5, 9)
	cell := f.PutPoints(s.ID, f.Layout.Delta(f.NextOffset()), 4, 5, 7)
	f.PutPoints(s.ID, f.Layout.Delta(f.NextOffset()), 6)
	cell.Value[len(cell.Value)/2] ^= 1
	f.Put(table.Values, cell)

	times, gaps := f.contents(t)
	require.Equal(t, map[string][]int64{"sound": {2, 1}, "hurt": {9, 6, 1}}, times)
	require.Equal(t, map[string][]gts.Span{"hurt": {{First: 4, Last: 7}}}, gaps)
}

func TestABackupGoesRoundWhatStopsAScan(t *testing.T) {
	f := newFixture(t)
	row := f.Layout.RowSpan
	want := map[string][]int64{}
	for _, class := range []string{"a", "b", "c", "d", "e"} {
		f.Write(class+"{}", 1)
		want[class] = []int64{1}
	}
	middle := f.Write("middle{}")
	for _, time := range []int64{-row, 1, 2 * row, 3 * row} {
		f.PutPoints(middle.ID, f.Layout.Delta(f.NextOffset()), time)
	}
	f.Put(table.Values, table.Cell{Row: f.Layout.ValueRow(middle.ID, row), Qualifier: []byte("no key"), Version: 1})
	whole := f.Write("whole{}", 1)
	f.Put(table.Values, table.Cell{Row: f.Layout.MarkerRow(whole.ID), Qualifier: []byte("no marker"), Version: 1})
	want["middle"] = []int64{3 * row, 1, -row}
	want["whole"] = nil

	times, gaps := f.contents(t)
	require.Equal(t, want, times)
	require.Equal(t, map[string][]gts.Span{"middle": {{First: row, Last: 3*row - 1}}, "whole": {gts.AllTime()}}, gaps)
}
