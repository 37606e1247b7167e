package erasure

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
)

// onceEntered has do called before each search that comes after an erasure's first entry.
func (f *fixture) onceEntered(do func() error) {
	f.Directory.OnFind = func(*service.Query) error {
		if len(f.ledger.Of(app)) == 0 {
			return nil
		}
		return do()
	}
}

func TestARefusedRequestLeavesNothing(t *testing.T) {
	f := newFixture(t)
	f.Write("c{user=ada}", 1)
	for phrase, request := range map[string]contract.ErasureRequest{
		"'selector' is missing": {Selector: " "},
		"given twice":           {Selector: "c{user=a,user=b}"},
		"is after":              {Selector: "c{}", Start: new(contract.Time(2)), End: new(contract.Time(1))},
		"longer than":           {Selector: "c{}", Ref: strings.Repeat("é", 257)},
		"an erasure's id":       {Selector: "c{}", ID: "short"},
		"like key=":             {Selector: "c{user=}", Block: true, All: true},
		"needs backtracking":    {Selector: "c{user~(?!bob).*}", Block: true},
		"has no value":          {Selector: "c{site=}"},
		"matches everything":    {Selector: "~c|d{}", Block: true},
	} {
		_, err := f.eraser.Erase(t.Context(), f.caller(), request)
		require.ErrorIs(t, err, fault.Invalid, phrase)
		require.ErrorContains(t, err, phrase)
	}
	require.Empty(t, f.chain())
	require.Empty(t, f.Deleted())
	require.Zero(t, f.blocks.Len())
}

func TestAPreviewCountsWhatAnErasureTakes(t *testing.T) {
	f := newFixture(t)
	f.Write("c{user=ada}", 1, 2, 3)
	f.Write("shared{}", 4).Attributes = gts.Labels{{Key: "user", Value: "ada"}}
	request := contract.ErasureRequest{Selector: " ~.*{user=ada} ", Start: new(contract.Time(2))}
	preview, err := f.eraser.Preview(t.Context(), f.caller(), request)
	require.NoError(t, err)
	require.Equal(t, []int64{1, 2, 1, 2, 3}, []int64{preview.Series, preview.Points, preview.ByAttribute, *preview.First, *preview.Last})
	require.Contains(t, preview.Warning, "only by attribute")
	require.Empty(t, f.Deleted())

	request.Attributes = true
	hidden := f.erase(request)
	require.Equal(t, []int64{2, 3}, []int64{hidden.Series, hidden.Points})
	require.Equal(t, preview.SelectorDigest, hidden.SelectorDigest)
	require.Len(t, f.Deleted(), 2)
}

func TestASeriesListedWhileAnErasureIsEnteredGoesToo(t *testing.T) {
	f := newFixture(t)
	first := f.Write("c{n=1}", 1)
	second := f.Series("c{n=2}")
	f.onceEntered(func() error {
		f.Directory.List(second)
		return nil
	})
	f.erase(contract.ErasureRequest{Selector: "c{}"})
	require.Equal(t, wholly(first.ID, second.ID), f.Deleted())
	require.Len(t, f.ledger.Waiting(receipt.Hidden)[0].parts[0].ids, 2)
}

func TestAnEraserThatIsLateGivesNoReceipt(t *testing.T) {
	f := newFixture(t)
	f.onceEntered(func() error {
		f.Clock.Advance(hideDeadlines*f.Deadline + time.Millisecond)
		return nil
	})
	_, err := f.eraser.Erase(t.Context(), f.caller(), contract.ErasureRequest{Selector: "c{}"})
	require.ErrorIs(t, err, fault.Unavailable)
	require.ErrorContains(t, err, "is recorded and will go on by itself")
}

func TestTheDriverTakesOverOnlyOnceTheEraserCannotAnswer(t *testing.T) {
	f := newFixture(t)
	first := f.Write("c{n=1}", 1)
	f.onceEntered(func() error { return errors.New("down") })
	id := contract.NewErasureID()
	_, err := f.eraser.Erase(t.Context(), f.caller(), contract.ErasureRequest{ID: id, Selector: "c{}"})
	require.ErrorContains(t, err, "not known to be hidden yet")
	f.Directory.OnFind = nil
	second := f.Write("c{n=2}", 1)
	f.Write("other{}", 1)

	stage := &takeover{deadline: f.Deadline, now: f.Clock.Now}
	e, _ := f.ledger.Get(id)
	f.Clock.Advance(hideDeadlines * f.Deadline)
	require.True(t, stage.isWithEraser(e))
	f.Clock.Advance((takeoverDeadlines - hideDeadlines) * f.Deadline)
	require.NoError(t, f.pass(receipt.Requested))
	require.Equal(t, receipt.Hidden, f.state(id))
	require.Equal(t, wholly(first.ID, second.ID), f.Deleted())
}

func TestACellAheadOfTheLogStopsAnErasure(t *testing.T) {
	f := newFixture(t)
	s := f.Write("c{}")
	f.PutPoints(s.ID, f.Layout.Delta(f.NextOffset()+1), 1)
	_, err := f.eraser.Erase(t.Context(), f.caller(), contract.ErasureRequest{Selector: "c{}"})
	require.ErrorContains(t, err, "nothing was erased: the table is ahead")
	require.ErrorContains(t, f.Watch.Ready(), "lost its tail")
	require.Empty(t, f.ledger.Of(app))
}
