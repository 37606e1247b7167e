package suite

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
)

// Pairs returns the stack that KVLOAD leaves for all of the user's keys that are text.
func (u User) Pairs() string {
	u.Helper()
	return u.Exec("{ 'token' $token 'start' '' 'end' '~' 'kformat' 'utf8' 'vformat' 'utf8' } KVLOAD")
}

// KeysAndValues shows that what KVSTORE holds is an app's and a token's, and is audited, backed up and erased as series are.
func KeysAndValues(t *testing.T, d *Target) {
	u, other := d.User(t, "keyed"), d.User(t, "keyed-other")
	narrow := u.With(d.Token(t, "keyed", "read,write", "user", "42"))
	u.must(u.Call(http.MethodPost, "limits", `{"app":"keyed","past":"1d","future":"1h"}`))
	const farPoints = `weft_ingress_far_points_total{direction="future"}`
	far := Metric(t, d.Servers, farPoints)
	u.Exec("{ 'a' '0' 'b/c' '2' 'gone' '3' } $token KVSTORE { 'a' '1' 'gone' NULL } $token KVSTORE")
	narrow.Exec("{ 'a' 'mine' 'own' 'too' } $token KVSTORE")
	require.InDelta(t, far, Metric(t, d.Servers, farPoints), 0, "a value has no date that could be wrong")

	const byName = "{ 'token' $token 'keys' [ 'a' 'own' ] 'vformat' 'utf8' } KVLOAD VALUELIST"
	require.JSONEq(t, `[{"a":"1","b/c":"2"}]`, u.Pairs())
	require.JSONEq(t, `[{"a":"mine","own":"too"}]`, narrow.Pairs())
	require.Equal(t, "[{}]", other.Pairs())
	require.Equal(t, []string{`[["1"]]`, `[["mine","too"]]`, "[[]]"}, []string{u.Exec(byName), narrow.Exec(byName), other.Exec(byName)})
	u.With(d.Token(t, "keyed", "read")).ExecFails("{ 'a' 'x' } $token KVSTORE", "lacks the write scope")
	u.With(d.Token(t, "keyed", "write")).ExecFails(byName, "lacks the read scope")

	var readers []string
	for _, access := range u.Audit("~.*{user=42}", contract.Range{}) {
		if access.Points > 0 {
			readers = append(readers, access.Token)
		}
	}
	require.Contains(t, readers, narrow.ID())

	erased := u.Purged(u.Erase(contract.ErasureRequest{Selector: "~.*{user=42}"}))
	require.EqualValues(t, 2, erased.Series)
	require.Equal(t, "[{}]", narrow.Pairs())
	u.Erase(contract.ErasureRequest{Selector: ".tsdb:annotation:.tsdb:kv:a{}"})
	require.JSONEq(t, `[{"b/c":"2"}]`, u.Pairs())
	u.Erase(contract.ErasureRequest{Selector: ".tsdb:annotation:.tsdb:kv:b%252Fc{}"})
	require.Equal(t, "[{}]", u.Pairs())

	elsewhere := Standalone(t).User(t, "keyed-other")
	elsewhere.Exec("{ 'saved' 'yes' } $token KVSTORE")
	other.Restore(Resealed(t, elsewhere.Backup(), elsewhere.Ring, d.Ring))
	require.JSONEq(t, `[{"saved":"yes"}]`, other.Pairs())
}

// Manage runs a script with the capability manager.
func (d *Target) Manage(tb testing.TB, script string) {
	grant, err := auth.NewGrant("managers", []auth.Scope{auth.Read}, nil, 0)
	require.NoError(tb, err)
	grant.Capabilities = gts.Labels{{Key: "manager"}}
	User{tb, d, grant.Token(d.Ring)}.Exec("$token CAPADD " + script)
}

// Switches shows that UPDATEOFF, METAOFF and DELETEOFF each refuse their own kind of change, on every server, and no other.
// Nothing else may use the deployment meanwhile.
func Switches(t *testing.T, d *Target) {
	u := d.User(t, "switched")
	u.Write("1000000// c{k=v} 1")
	u.ExecFails("$token CAPADD 'why' UPDATEOFF", "needs the capability manager")
	defer d.Manage(t, "UPDATEON METAON DELETEON")

	failure := func(_ string, err error) error { return err }
	const series = "NEWGTS 'c' RENAME { 'k' 'v' } RELABEL "
	notes := 0
	changes := []struct {
		action string
		status int
		try    func() error
	}{
		{"UPDATE", http.StatusForbidden, func() error { return u.Writer().Update(t.Context(), strings.NewReader("2// c{k=v} 2")) }},
		{"UPDATE", http.StatusServiceUnavailable, func() error { return u.Influx("/api/v2/write", "m a=1") }},
		{"UPDATE", http.StatusInternalServerError, func() error { return failure(u.TryScript(series + "3 NaN NaN NaN 3 ADDVALUE $token UPDATE")) }},
		{"UPDATE", http.StatusInternalServerError, func() error { return failure(u.TryScript("{ 'k' 'v' } $token KVSTORE")) }},
		{"UPDATE", http.StatusForbidden, func() error {
			notes++ // since one that is there already is not written
			return failure(u.TryTSDB("POST /api/annotation", fmt.Sprintf(`{"startTime":%d,"description":"d"}`, notes)))
		}},
		{"META", http.StatusForbidden, func() error { return failure(u.Call(http.MethodPost, "meta", "c{k=v}{a=b}")) }},
		{"META", http.StatusInternalServerError, func() error { return failure(u.TryScript(series + "$token META")) }},
		{"DELETE", http.StatusForbidden, func() error { return failure(u.Try("delete", "c{}", Range(gts.Span{First: 7, Last: 8})...)) }},
		{"DELETE", http.StatusInternalServerError, func() error { return failure(u.TryScript("$token 'c{}' 7 8 1 DELETE")) }},
		{"DELETE", http.StatusForbidden, func() error { return failure(u.TryTSDB("DELETE /api/query?start=7&end=8&m=sum:c", "")) }},
	}
	for _, action := range []string{"UPDATE", "META", "DELETE"} {
		d.Manage(t, "'Back at noon.' "+action+"OFF")
		require.Contains(t, u.Status().Problems, strings.ToLower(action)+" is turned off: Back at noon.")
		for i, change := range changes {
			if change.action == action {
				Refused(t, change.try(), change.status, strings.ToLower(action)+" is turned off: Back at noon.")
			} else {
				require.NoError(t, change.try(), "change %d under %sOFF", i, action)
			}
		}
		d.Manage(t, action+"ON")
	}

	d.Manage(t, "'no' DELETEOFF")
	u.Erase(contract.ErasureRequest{Selector: "c{k=v}"})
	require.Empty(t, u.Find("c{}"), "an erasure is no delete")
}
