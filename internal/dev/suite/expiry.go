package suite

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
)

// EagerExpiry returns flags for a Store, and for a Directory, under which markers and empty names go within seconds.
func EagerExpiry() (store, directory []string) {
	store = slices.Concat(EagerStore(), []string{"--marker-life=200ms", "--purge-deletes-within=200ms"})
	return store, slices.Concat(EagerDirectory(), []string{"--activity-delay=0"})
}

// Expiry checks that deleted series leave no cell behind in the end, and that nothing comes back or is lost by that.
// It needs EagerExpiry. stores is the addresses of the servers that play that role.
func Expiry(t *testing.T, d *Target, stores []string) {
	const series = 200
	u := d.User(t, "fleet")
	cells := func() int64 {
		summary, problems := u.Fsck(contract.FsckOptions{})
		require.Empty(t, problems)
		return summary.Cells
	}
	u.Write("1// kept{} 1\n2// kept{} 2\n3// kept{} 3")
	u.Compact()
	before := cells()

	var lines strings.Builder
	for i := range series {
		fmt.Fprintf(&lines, "1// pod{n=%d} 1\n", i)
	}
	u.Write(lines.String())
	u.Meta("pod{n=0}{has=attribute}")
	u.Compact()
	require.GreaterOrEqual(t, cells(), before+series)

	u.Delete("kept{}", gts.Span{First: 2, Last: 2})
	erased := u.Erase(contract.ErasureRequest{Selector: "pod{n=1}"})
	u.Delete("pod{}", gts.AllTime())
	u.Purged(erased)
	// One empty row for each label set, and the own cell of the series with an attribute.
	Eventually(t, func() bool { return Metric(t, stores, "weft_store_expired_names_total") >= series+1 })
	Eventually(t, func() bool { return cells() == before })

	require.Equal(t, "1 3", u.Values("~.*{}"))
	require.Empty(t, u.Find("pod{}"))
	u.Write("2// pod{n=0} 4\n2// pod{n=1} 5")
	require.Equal(t, "1 3 4 5", u.Values("~.*{}"))
	require.NotContains(t, u.Find("pod{}", "showattr", "true"), "attribute")
}
