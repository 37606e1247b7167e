package suite

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
)

// Between returns a range with both ends.
func Between(start, end contract.Time) contract.Range {
	return contract.Range{Start: &start, End: &end}
}

// Cases checks an erasure with several selectors and ranges: its receipt, its blocks, and what a restore makes of it.
func Cases(t *testing.T, d *Target) {
	const points = "1// pulse{driver=7} 'own'\n1// pulse{driver=8} 'colleague'\n9// fuel{car=12} 'idle'\n" +
		"1// speed{car=12} 'before'\n=2// 'first'\n=3// 'first'\n=4// 'between'\n=6// 'second'\n=7// 'after'"
	const left = "after before between colleague idle"
	elsewhere := Standalone(t).User(t, "cases")
	elsewhere.Write(points)
	before := elsewhere.Backup()

	request := contract.ErasureRequest{Ref: "DSR-7", Block: true, Selectors: []contract.CaseSelector{
		{Selector: "~.*{driver=7}"},
		{Selector: "~.*{car=12}", Ranges: []contract.Range{Between(2, 3), Between(5, 6)}},
		{Selector: "speed{}", Ranges: []contract.Range{Between(3, 3)}},
		{Selector: "~.*{phone=7}"},
	}}
	u := d.User(t, "cases")
	u.Write(points)
	r := u.Erase(request)
	require.Equal(t, left, u.Words("~.*{}"))
	require.Equal(t, []int64{2, 3, 4}, []int64{r.Series, r.Matched, r.Points}, "what two parts take counts once")
	require.Len(t, r.Parts, 5)
	shift := r.Parts[1]
	require.Equal(t, []any{"1970-01-01T00:00:00.000002Z", "1970-01-01T00:00:00.000003Z", int64(1), int64(2)},
		[]any{shift.From, shift.To, shift.Series, shift.Points})
	require.Contains(t, r.Warning, "part 5: no series matches")
	require.NotRegexp(t, "driver|speed|car=|phone", string(r.JSON()))

	narrowed := u.With(d.Token(t, "cases", "delete", "car", "13")).Erase(contract.ErasureRequest{Selector: "speed{}", Ref: "other"})
	require.Equal(t, []string{"car"}, narrowed.NarrowedBy)
	purged := u.Purged(r)
	found, err := u.Reader().ReceiptsWithRef(t.Context(), "DSR-7")
	require.NoError(t, err)
	require.Equal(t, []receipt.Receipt{purged}, found)
	u.Verifies(r, purged)

	u.Write(points)
	require.Equal(t, left, u.Words("~.*{}"), "each part has its block")
	u.must(u.Call(http.MethodDelete, "blocks/"+r.ID+"-3", ""))
	u.Restore(Resealed(t, before, elsewhere.Ring, u.Ring))
	require.Equal(t, left, u.Words("~.*{}"), "a restore leaves out each part")
	u.Write(points)
	require.Equal(t, left+" second", u.Words("~.*{}"))

	// A case that only a backup knows is applied to what an older backup has brought.
	elsewhere.Erase(request)
	fresh := Standalone(t).User(t, "cases")
	fresh.Restore(Resealed(t, before, elsewhere.Ring, fresh.Ring))
	fresh.Restore(Resealed(t, elsewhere.Backup(), elsewhere.Ring, fresh.Ring))
	require.Equal(t, left, fresh.Words("~.*{}"))
}
