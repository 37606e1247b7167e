package suite

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/lifecycle/backup"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Resealed returns a backup as weft restore --keyring sends it.
func Resealed(tb testing.TB, file []byte, from, to *keys.Ring) []byte {
	if bytes.Equal(from.Text(), to.Text()) {
		return file
	}
	var resealed bytes.Buffer
	require.NoError(tb, backup.Reseal(&resealed, to, bytes.NewReader(file), from))
	return resealed.Bytes()
}

// Verifies requires the app's chain to be whole, and to hold those receipts.
func (u User) Verifies(saved ...receipt.Receipt) {
	u.Helper()
	require.NoError(u, receipt.Verify(receipt.PublicKey(u.Ring), u.Chain(), saved))
}

// ThreeBackups is an app's story in a deployment of its own: a backup, erasures, a backup, more of both.
type ThreeBackups struct {
	Ring  *keys.Ring
	Files [3][]byte
	// Saved is every receipt that was handed out.
	Saved []receipt.Receipt
}

// ThreeBackupsLeave is the values that all three leave.
const ThreeBackupsLeave = "back bob1 bob3 dee lifted"

// TakeThreeBackups tells that story.
func TakeThreeBackups(t *testing.T, app string) *ThreeBackups {
	source := Standalone(t)
	u, story := source.User(t, app), &ThreeBackups{Ring: source.Ring}
	erase := func(request contract.ErasureRequest) receipt.Receipt {
		hidden := u.Erase(request)
		story.Saved = append(story.Saved, hidden, u.Purged(hidden))
		return hidden
	}
	u.Write("1// gps{user=ada}{name=Ada} 'ada'\n1// gone{user=ada} 'ada'\n1// gps{user=cyd} 'cyd'\n1// car{vin=1}{user=ada} 'dee'")
	u.Write("1// gps{user=bob} 'bob1'\n=2// 'bob2'\n=3// 'bob3'")
	u.must(u.Call(http.MethodPost, "retention", `{"keep":"90y"}`))
	story.Files[0] = u.Backup()

	u.Delete("~gone|gps{user~ada|cyd}", gts.AllTime()) // so that no erasure sees these series
	u.Write("1// gps{user=ada} 'ada'")
	erase(contract.ErasureRequest{Selector: "~.*{user=ada}"})
	blocked := erase(contract.ErasureRequest{Selector: "~g.s{user~c.d}", Block: true})
	u.Write("5// gps{user=ada} 'back'")
	story.Files[1] = u.Backup()

	erase(contract.ErasureRequest{Selector: "gps{user=bob}", Start: new(contract.Time(2)), End: new(contract.Time(2))})
	u.must(u.Call(http.MethodDelete, "blocks/"+blocked.ID, ""))
	u.must(u.Call(http.MethodPost, "retention", `{"keep":"forever"}`))
	u.Write("6// gps{user=cyd} 'lifted'")
	story.Files[2] = u.Backup()
	require.NoError(t, source.Stop())
	return story
}

// Words is Values for strings, without their quotes.
func (u User) Words(selector string) string { return strings.ReplaceAll(u.Values(selector), "'", "") }

// RestoresInAnyOrder checks that backups of a deployment with another key ring end the same in any order.
func RestoresInAnyOrder(t *testing.T, d *Target) {
	for _, order := range []string{"012", "210", "1020"} {
		story := TakeThreeBackups(t, "order-"+order)
		u := d.User(t, "order-"+order)
		story.Restore(u, order)
		story.Check(u)
	}
}

// Restore restores the backups that order numbers.
func (story *ThreeBackups) Restore(u User, order string) {
	u.Helper()
	for _, digit := range order {
		u.Restore(Resealed(u, story.Files[digit-'0'], story.Ring, u.Ring))
	}
}

// Check requires a deployment to be as all three backups leave it.
func (story *ThreeBackups) Check(u User) {
	u.Helper()
	require.Equal(u, ThreeBackupsLeave, u.Words("~.*{}"))
	require.NotRegexp(u, "gone|Ada", u.Find("~.*{}", "showattr", "true"))
	require.Empty(u, u.Blocked())
	require.Equal(u, "[]\n", u.must(u.Call(http.MethodGet, "retention", "")))
	for _, r := range story.Saved {
		require.True(u, u.Purged(receipt.Receipt{ID: r.ID}).Restored)
	}
	u.Verifies(story.Saved...)
}

// RestoresSpareLaterWrites checks that an erasure which comes in a backup takes nothing that was written since it was made.
func RestoresSpareLaterWrites(t *testing.T, d *Target) {
	story := TakeThreeBackups(t, "spared")
	u := d.User(t, "spared")
	story.Restore(u, "0")
	u.Write(fmt.Sprintf("%d// gps{user=ada} 'new'\n1// other{user=ada} 'new'", time.Now().UnixMicro()))
	story.Restore(u, "2")
	require.Equal(t, ThreeBackupsLeave+" new new", u.Words("~.*{}"))
	require.NotContains(t, u.Find("~.*{}", "showattr", "true"), "Ada")
}
