package suite

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
)

// Blocked returns the blocks that the user sees.
func (u User) Blocked() (blocks []contract.Block) {
	u.Helper()
	require.NoError(u, json.Unmarshal([]byte(u.must(u.Call(http.MethodGet, "blocks", ""))), &blocks))
	return blocks
}

// Receipts returns the receipts that the user sees, in their latest states.
func (u User) Receipts() (all []receipt.Receipt) {
	u.Helper()
	require.NoError(u, json.Unmarshal([]byte(u.must(u.Call(http.MethodGet, "erasures", ""))), &all))
	return all
}

// Values returns the values of what a selector matches, sorted and joined by spaces.
func (u User) Values(selector string) string {
	u.Helper()
	var values []string
	for line := range strings.Lines(u.Fetch(selector)) {
		fields := strings.Fields(line)
		values = append(values, fields[len(fields)-1])
	}
	slices.Sort(values)
	return strings.Join(values, " ")
}

// BlocksNeedReceipts checks that a refused erasure leaves no block, and that asking twice makes one.
func BlocksNeedReceipts(t *testing.T, d *Target) {
	u := d.User(t, "receipted")
	costly := strings.Repeat("a", 60) + "!"
	u.Write("1// gps{user=" + costly + "} 1\n1// gps{user=ada} 2")
	for _, c := range []struct {
		selector, phrase string
		block            bool
	}{
		{selector: `gps{user~(a+)+(a+)+\1b|ada}`, phrase: "nothing was erased: the regular expression backtracks too much"},
		{selector: "~.*{}", block: true, phrase: "nothing was erased"},
		{selector: "gps{user~(?!bob).*}", block: true, phrase: "a block cannot"},
	} {
		_, err := u.Writer().Erase(t.Context(), contract.ErasureRequest{Selector: strings.ReplaceAll(c.selector, "+", "%2B"), Block: c.block})
		Refused(t, err, http.StatusBadRequest, c.phrase)
	}
	require.Empty(t, u.Blocked())
	require.Empty(t, u.Chain())
	u.Write("2// gps{user=ada} 3")
	require.Equal(t, "1 2 3", u.Values("gps{}"))

	// It is cheap on the names that there are, and would not be on the next.
	cheap := u.Erase(contract.ErasureRequest{Selector: "pulse{user~(a%2B)%2B(a%2B)%2Bb}", Block: true})
	u.Write("1// pulse{user=" + costly + "} 4")
	u.Purged(cheap)
	require.Equal(t, "4", u.Values("pulse{}"))

	u.Erase(contract.ErasureRequest{Selector: "~.*{user=ada,fleet~.*}", Block: true})
	second := u.Erase(contract.ErasureRequest{Selector: "~.*{fleet~.*, user=ada}", Block: true})
	require.Len(t, u.Blocked(), 2)
	u.must(u.Call(http.MethodDelete, "blocks/"+second.ID, ""))
	require.Len(t, u.Blocked(), 1)
	u.Write("1// car{fleet=f,user=ada} 5")
	require.Equal(t, "5", u.Values("car{}"))

	withdrawn := contract.NewErasureID()
	require.NoError(t, u.Writer().Withdraw(t.Context(), withdrawn))
	for _, id := range []string{withdrawn, second.ID} {
		_, err := u.Writer().Erase(t.Context(), contract.ErasureRequest{ID: id, Selector: "gps{}"})
		Refused(t, err, http.StatusConflict, "erased nothing")
	}
	Refused(t, u.Writer().Withdraw(t.Context(), second.ID), http.StatusConflict, "is recorded")
	require.Equal(t, "1 2 3", u.Values("gps{}"))
}

// AttributesAreNotLabels checks that an erasure takes a series by its attributes only on request, and that its block then follows them.
func AttributesAreNotLabels(t *testing.T, d *Target) {
	u := d.User(t, "attributes")
	u.Write("1// speed{vin=POOL}{driver=D42} 1\n1// pulse{driver=D42} 2")
	request := contract.ErasureRequest{Selector: "~.*{driver=D42}", Block: true}
	preview, err := u.Reader().Preview(t.Context(), request)
	require.NoError(t, err)
	require.Equal(t, []int64{1, 1}, []int64{preview.Series, preview.ByAttribute})
	require.Equal(t, []string{"speed{.app=attributes,vin=POOL}{driver=D42}"}, preview.ByAttributeSample)

	r := u.Purged(u.Erase(request))
	require.Equal(t, []int64{1, 1}, []int64{r.Series, r.ByAttribute})
	require.Contains(t, r.Warning, "1 series match only by attribute")
	u.Write("2// speed{vin=POOL} 3\n2// pulse{driver=D42} 0")
	require.Equal(t, "1 3", u.Values("~.*{}"))

	request.Attributes = true
	r = u.Erase(request)
	require.Equal(t, []any{int64(1), true, ""}, []any{r.Series, r.Attributes, r.Warning})
	require.Empty(t, u.Find("~.*{}"))
	u.Write("3// speed{vin=POOL} 4\n3// speed{vin=NEW}{driver=D42} 0\n=4// 0")
	u.Write("4// speed{vin=POOL}{driver=D42} 0\n=5// 0\n6// speed{vin=POOL}{driver=D7} 5\n=7// 6")
	for range 2 * len(d.Writers) { // so that every Ingress has seen the name
		u.Write("8// speed{vin=POOL} 7")
	}
	u.Meta("speed{vin=POOL}{driver=D42}")
	for range 2 * len(d.Writers) {
		u.Write("9// speed{vin=POOL} 0")
	}
	u.Purged(r)
	u.Meta("speed{vin=POOL}{driver=D7}")
	u.Write("10// speed{vin=POOL} 8")

	var large strings.Builder // of several chunks, with the attribute on its first line alone
	large.WriteString("0// photo{vin=NEW}{driver=D42} 0\n")
	for i := range 150 {
		fmt.Fprintf(&large, "=%d// '%s'\n", i+1, strings.Repeat("x", 60_000))
	}
	u.Write(large.String() + "11// speed{vin=POOL} 9")
	require.Equal(t, "4 5 6 7 8 9", u.Values("~.*{}"))
	require.Equal(t, 1, strings.Count(u.Find("~.*{}"), "\n"))
}

// Slips checks that a slip of the hand neither widens a delete nor lets an erasure miss in silence.
func Slips(t *testing.T, d *Target) {
	u := d.User(t, "slips")
	u.Write("1// speed{driver=D1} 1\n1// speed{driver=D2} 2\n1// fuel{} 3")
	const twice = "speed{driver=D1,driver~.*}"
	_, err := u.Try("delete", twice, Range(gts.AllTime())...)
	Refused(t, err, http.StatusBadRequest, "given twice")
	for selector, phrase := range map[string]string{twice: "given twice", "speed{.app=other}": "names the app"} {
		_, err = u.Writer().Erase(t.Context(), contract.ErasureRequest{Selector: selector})
		Refused(t, err, http.StatusBadRequest, phrase)
		_, err = u.Call(http.MethodPost, "retention", `{"keep":"1d","selector":"`+selector+`"}`)
		Refused(t, err, http.StatusBadRequest, phrase)
	}
	for body, phrase := range map[string]string{
		`{"selector":"~[^q]*{}"}`: "matches everything", `{"selector":"~speed|fuel{}"}`: "matches everything", `{"selector":"~[^u]*{}"}`: "matches everything",
		`{"selector":"fuel{driver=}"}`: "has no value", `{"selector":"fuel{}","start":5,"Start":0}`: "given twice",
	} {
		_, err := u.Call(http.MethodPost, "erasures", body)
		Refused(t, err, http.StatusBadRequest, phrase)
	}
	require.Empty(t, u.Chain())

	require.Contains(t, u.Erase(contract.ErasureRequest{Selector: "~.*{drivre=D1}"}).Warning, "no series matches")
	require.Contains(t, u.Erase(contract.ErasureRequest{Selector: "fuel{}", Start: new(contract.Time(9))}).Warning, "no point in the range")
	require.Equal(t, "1 2 3", u.Values("~.*{}"))
	require.Empty(t, u.Erase(contract.ErasureRequest{Selector: "~sp.*{}"}).Warning)
}
