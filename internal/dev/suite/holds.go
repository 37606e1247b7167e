package suite

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/gts"
)

// Hold adds a legal hold, and returns its id.
func (u User) Hold(selector string, times contract.Range, ref string) string {
	u.Helper()
	added, err := u.Writer().AddHold(u.Context(), client.HoldRequest{Selector: selector, Range: times, Ref: ref})
	require.NoError(u, err)
	return added.ID
}

// Holds returns those in force.
func (u User) Holds() []client.Hold {
	u.Helper()
	holds, err := u.Reader().Holds(u.Context())
	require.NoError(u, err)
	return holds
}

// Holds checks that a legal hold stops every way of deleting, and no more than it covers, until it is lifted.
func Holds(t *testing.T, d *Target) {
	const second = 1_000_000
	u, other := d.User(t, "holds"), d.User(t, "no holds")
	const points = "1000000// speed{car=12} 1\n=5000000// 5\n=9000000// 9\n5000000// speed{car=13} 13\n5000000// fuel{tank=a}{car=12} 50"
	u.Write(points)
	other.Write(points)
	id := u.Hold("~.*{car=12}", Between(4*second, 6*second), "CLAIM-88")
	named := fmt.Sprintf(`legal hold %s ("CLAIM-88")`, id)
	d.Restart()

	for _, selector := range []string{"speed{}", "fuel{tank=a}"} {
		_, err := u.Try("delete", selector, Range(gts.AllTime())...)
		Refused(t, err, http.StatusConflict, named)
		_, err = u.Writer().Erase(t.Context(), contract.ErasureRequest{Selector: selector, End: new(contract.Time(4 * second)), Block: true})
		Refused(t, err, http.StatusConflict, "nothing was erased: "+named)
	}
	_, err := Text(u.Reader().Do(t.Context(), http.MethodDelete, "/api/query?start=1970/01/01-00:00:01&m=sum:speed", "", nil))
	Refused(t, err, http.StatusConflict, id)
	_, err = u.Call(http.MethodPost, "exec", fmt.Sprintf("'%s' 'speed{}' NULL NULL 2 DELETE", u.Token))
	require.ErrorContains(t, err, id)
	var found []struct{ TSUID string }
	require.NoError(t, json.Unmarshal([]byte(u.must(Text(u.Reader().Do(t.Context(), http.MethodGet, "/api/query/last?timeseries=speed{car=12}", "", nil)))), &found))
	annotation := "/api/annotation?start_time=5&tsuid=" + found[0].TSUID
	for _, address := range u.Writers { // of which an Egress passes the requests on
		writer := &client.Client{URL: address, Token: u.Token}
		u.must(Text(writer.Do(t.Context(), http.MethodPost, annotation+"&description=crash", "", nil)))
		_, err = Text(writer.Do(t.Context(), http.MethodDelete, annotation, "", nil))
		Refused(t, err, http.StatusConflict, id)
	}
	preview, err := u.Reader().Preview(t.Context(), contract.ErasureRequest{Selector: "speed{}"})
	require.NoError(t, err)
	require.Contains(t, preview.Held, named)
	require.Equal(t, "1 13 5 50 9", u.Values("~speed|fuel{}"))
	require.Empty(t, u.Chain())

	other.Delete("~.*{}", gts.AllTime())
	u.Delete("speed{}", gts.Span{First: 6*second + 1, Last: 10 * second})
	u.Write("5000000// speed{car=12} 55")
	require.Equal(t, "1 13 50 55", u.Values("~speed|fuel{}"), "a write replaces a held point")

	effect := u.must(u.Call(http.MethodPost, "retention", `{"keep":"30d"}`))
	require.Contains(t, effect, `"series":2,"points":2,"held":["legal hold `+id)
	Eventually(t, func() bool { return u.Values("~speed|fuel{}") == "50 55" })

	narrow := u.With(d.Token(t, "holds", "hold", "car", "13"))
	require.Empty(t, narrow.Holds())
	require.Empty(t, other.Holds())
	Refused(t, narrow.Reader().LiftHold(t.Context(), id), http.StatusNotFound, "no hold")
	Refused(t, u.With(d.Token(t, "holds", "delete,admin")).Reader().LiftHold(t.Context(), id), http.StatusForbidden, "hold scope")
	listed := u.Holds()
	require.Equal(t, []string{id, "~.*{car=12}", "1970-01-01T00:00:04Z"}, []string{listed[0].ID, listed[0].Selector, listed[0].From})
	require.WithinDuration(t, time.Now(), listed[0].Created, time.Hour)

	require.NoError(t, u.Reader().LiftHold(t.Context(), id))
	Eventually(t, func() bool { return u.Values("~speed|fuel{}") == "" })
	u.must(u.Call(http.MethodPost, "retention", `{"keep":"forever"}`))
	u.Purged(u.Erase(contract.ErasureRequest{Selector: "~.*{car=12}"}))

	for body, phrase := range map[string]string{
		`{"selector":"c{}"}`: "'ref' is missing", `{"ref":"r"}`: "'selector' is missing",
		`{"selector":"c{}","ref":"r","start":2,"end":1}`: "after 'end'", `{"selector":"c{k~(?!a).*}","ref":"r"}`: "a hold cannot have",
	} {
		_, err = u.Call(http.MethodPost, "holds", body)
		Refused(t, err, http.StatusBadRequest, phrase)
	}
}

// HoldsInBackups checks that a hold comes with a backup of a deployment with another key ring, and stays lifted.
func HoldsInBackups(t *testing.T, d *Target) {
	elsewhere := Standalone(t).User(t, "held elsewhere")
	elsewhere.Write("1// speed{car=12} 1")
	id := elsewhere.Hold("~.*{car=12}", contract.Range{}, "CLAIM-89")
	file := Resealed(t, elsewhere.Backup(), elsewhere.Ring, d.Ring)

	u := d.User(t, "held elsewhere")
	u.Restore(file)
	require.Equal(t, elsewhere.Holds(), u.Holds())
	_, err := u.Try("delete", "speed{}", Range(gts.AllTime())...)
	Refused(t, err, http.StatusConflict, id)

	require.NoError(t, u.Reader().LiftHold(t.Context(), id))
	u.Restore(file)
	require.Empty(t, u.Holds())
	require.Equal(t, 1, strings.Count(u.Delete("speed{}", gts.AllTime()), "\n"))
}
