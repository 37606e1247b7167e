package suite

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/gts"
)

// Audit returns the accesses that may have touched a selector's series, or with "" all. It leaves out the gaps.
func (u User) Audit(selector string, times contract.Range) (accesses []client.Access) {
	u.Helper()
	require.NoError(u, u.Reader().Audit(u.Context(), selector, times, func(access client.Access) error {
		if access.Action != contract.ActionGap {
			accesses = append(accesses, access)
		}
		return nil
	}))
	return accesses
}

// wayToRead returns the reply to a read of the series of class pulse: those of one user, or with "" all.
type wayToRead func(u User, user string) string

func waysToRead() map[string]wayToRead {
	// either returns all if there is no user, and otherwise one with the user in it.
	either := func(user, all, one string) string {
		if user == "" {
			return all
		}
		return fmt.Sprintf(one, user)
	}
	selector := func(user string) string { return either(user, "pulse{}", "pulse{user=%s}") }
	tags := func(user string) string { return either(user, "pulse{user=*}", "pulse{user=%s}") }
	prom := func(endpoint, parameter string) wayToRead {
		return func(u User, user string) string {
			asked := either(user, "pulse", `pulse{user=%q}`)
			return u.must(u.TryPromQL(http.MethodGet, endpoint, parameter, asked, "time", "2", "start", "1", "end", "2", "step", "1"))
		}
	}
	get := func(path string, form func(string) string) wayToRead {
		return func(u User, user string) string { return u.TSDB("GET "+path+form(user), "") }
	}
	const since = "start=1970/01/01-00:00:01"
	return map[string]wayToRead{
		"fetch":    func(u User, user string) string { return u.Fetch(selector(user)) },
		"csv":      func(u User, user string) string { return u.Fetch(selector(user), "format", "csv") },
		"eventual": func(u User, user string) string { return u.Fetch(selector(user), "consistency", "eventual") },
		"find":     func(u User, user string) string { return u.Find(selector(user)) },
		"complete": func(u User, user string) string {
			return u.must(u.Try("complete", selector(user), "of", "value", "key", "user"))
		},
		"search":      func(u User, user string) string { return u.must(u.Try("search", selector(user))) },
		"cardinality": func(u User, user string) string { return u.must(u.Try("cardinality", selector(user))) },
		"dry delete": func(u User, user string) string {
			return u.must(u.Try("delete", selector(user), "deleteall", "", "dryrun", ""))
		},
		"dry erasure": func(u User, user string) string {
			return u.must(u.Call(http.MethodPost, "erasures", fmt.Sprintf(`{"selector":%q,"dryRun":true}`, selector(user))))
		},
		"splits": func(u User, user string) string { return u.must(u.With("").TrySplits(u.Splits(selector(user)))) },
		"script": func(u User, user string) string {
			return u.Exec("[ $token 'pulse' {" + either(user, " ", " 'user' '%s' ") + "} NOW -1 ] FETCH")
		},
		"subscription": func(u User, user string) string {
			socket := u.Subscribe(u.Reader().URL, selector(user))
			u.Write("1000000// pulse{user=" + either(user, "u007", "%s") + "} 1")
			return socket.Next()
		},
		"follow": func(u User, user string) string {
			_, header := u.Follow(selector(user), "")
			u.Write("1000000// pulse{user=" + either(user, "u007", "%s") + "} 1")
			text, _ := u.Follow(selector(user), header.Get("X-Weft-Position"))
			return text
		},
		"promql":       prom("query", "query"),
		"promql range": prom("query_range", "query"),
		"prom series":  prom("series", "match[]"),
		"prom values":  prom("label/user/values", "match[]"),
		"remote read": func(u User, user string) string {
			return fmt.Sprint(u.remoteRead("", allTime("user", "=~", either(user, ".+", "%s"))))
		},
		"opentsdb":        get("/api/query?"+since+"&m=sum:", tags),
		"opentsdb gexp":   get("/api/query/gexp?"+since+"&exp=absolute(sum:", func(user string) string { return tags(user) + ")" }),
		"opentsdb last":   get("/api/query/last?resolve=true&timeseries=", selector),
		"opentsdb lookup": get("/api/search/lookup?limit=1000&m=", selector),
		"opentsdb names":  get("/api/suggest?type=tagv&max=1000&q=", func(user string) string { return user }),
		"opentsdb exp": func(u User, user string) string {
			const body = `{"time":{"start":"1970/01/01-00:00:01","aggregator":"sum"},"metrics":[{"id":"a","metric":"pulse","filter":"f"}],` +
				`"filters":[{"id":"f","tags":[{"type":"wildcard","tagk":"user","filter":%q,"groupBy":true}]}],"expressions":[{"id":"e","expr":"a*2"}]}`
			return u.TSDB("POST /api/query/exp", fmt.Sprintf(body, either(user, "*", "%s*")))
		},
	}
}

// AuditedReads makes seeded reads in every way, each with a token of its own, and checks that the trail has each one that
// returned a series: while that is there, after it is erased, and after a restart.
func AuditedReads(t *testing.T, d *Target) {
	const app, users = "audited", 100 // which is more than one access keeps exactly
	name := func(i int) string { return fmt.Sprintf("u%03d", i) }
	u, random := d.User(t, app), rand.New(rand.NewPCG(18, 1))
	var lines strings.Builder
	for i := range users {
		fmt.Fprintf(&lines, "1000000// pulse{user=%s} %d\n", name(i), i)
	}
	u.Write(lines.String())
	u.Find("pulse{}") // so that an eventual read has them too

	type read struct{ way, user, token, reply string }
	var reads []read
	ways := waysToRead()
	for _, way := range slices.Sorted(maps.Keys(ways)) {
		for _, user := range []string{"", "u007", name(random.IntN(users))} {
			reader := u.With(d.Token(t, app, "read,write,delete"))
			reply := ways[way](reader, user)
			require.Contains(t, reply, cmp.Or(user, "u0"), way)
			reads = append(reads, read{way: way, user: user, token: reader.ID(), reply: reply})
		}
	}

	check := func(user string) {
		t.Helper()
		listed := map[string]bool{}
		for _, access := range u.Audit("~.*{user="+user+"}", contract.Range{}) {
			listed[access.Token] = true
		}
		for _, r := range reads {
			switch {
			case strings.Contains(r.reply, user):
				require.True(t, listed[r.token], "%s of %q returned %s, and is missing", r.way, r.user, user)
			case r.user != "" && r.way != "opentsdb names":
				require.False(t, listed[r.token], "%s of %s is listed for %s", r.way, r.user, user)
			}
		}
	}
	for _, user := range []string{"u007", name(random.IntN(users)), name(users - 1)} {
		check(user)
	}
	u.Erase(contract.ErasureRequest{Selector: "~.*{user=u007}"})
	d.Restart()
	check("u007")
	require.Empty(t, d.User(t, "unaudited").Audit("~.*{}", contract.Range{Start: new(contract.Time(time.Now().UnixMicro()))}))
}

// AuditedActions checks what the trail says of each action, who may read it, and that a backup carries it.
func AuditedActions(t *testing.T, d *Target) {
	began := contract.Range{Start: new(contract.Time(time.Now().UnixMicro()))}
	u := d.User(t, "actions")
	u.Write("1// pulse{user=ada} 1\n=2// 2\n=3// 3\n1// pulse{user=bob} 1\n1// speed{car=12} 1")
	u.Fetch("pulse{user=ada}")
	u.Exec("[ $token 'pulse' { 'user' 'ada' } NOW -3 ] FETCH")
	u.Fetch("speed{}")
	u.Meta("speed{car=12}{driver=ada}")
	u.Delete("pulse{user=ada}", gts.Span{First: 1, Last: 1})
	hold := u.Hold("~.*{user=ada}", contract.Range{}, "CLAIM-1")
	require.NoError(t, u.Reader().LiftHold(t.Context(), hold))
	erased := u.Erase(contract.ErasureRequest{Selector: "~.*{user=ada}", Block: true})
	u.must(u.Call(http.MethodDelete, "blocks/"+erased.ID, ""))
	u.must(u.Call(http.MethodPost, "retention", `{"keep":"100y"}`))
	revoked := u.With(d.Token(t, "actions", "read"))
	u.must(u.Call(http.MethodPost, "tokens/revoke", `{"token":"`+revoked.Token+`"}`))

	summary := func(u User, selector string, times contract.Range) (lines []string) {
		totals := map[client.Access][2]int64{} // since an access that pauses has several lines
		for _, a := range u.Audit(selector, times) {
			require.Equal(t, u.ID(), a.Token)
			kind := client.Access{Action: a.Action, Via: a.Via, Subject: a.Subject}
			totals[kind] = [2]int64{totals[kind][0] + a.Series, totals[kind][1] + a.Points}
		}
		for a, total := range totals {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %d/%d %s", a.Action, a.Via, total[0], total[1], a.Subject)))
		}
		return lines
	}
	require.Subset(t, summary(u, "pulse{user=ada}", began), []string{
		"read fetch 1/3", "read exec 1/3", "delete delete 1/0", "hold holds 1/0 " + hold, "lift-hold holds 0/0 " + hold,
		"erase erasures 1/2 " + erased.ID, "lift-block erasures 0/0 " + erased.ID, "retention retention 0/0 100y",
	})
	require.Equal(t, []string{"retention retention 0/0 100y"}, summary(u, "pulse{user=bob}", began))
	require.Contains(t, summary(u, "~.*{driver=ada}", began), "read fetch 1/1", "it was read before it had the attribute")
	require.Subset(t, summary(u, "", began), []string{"revoke tokens 0/0 " + revoked.ID(), "audit audit 0/0"})
	require.Empty(t, summary(u, "", contract.Range{Start: new(contract.Time(1)), End: new(contract.Time(2))}))
	require.Empty(t, d.User(t, "no actions").Audit("", began))

	nobody := func(client.Access) error { return nil }
	Refused(t, u.With(d.Token(t, "actions", "read,admin")).Reader().Audit(t.Context(), "", began, nobody), http.StatusForbidden, "audit scope")
	Refused(t, u.With(d.Token(t, "actions", "audit", "k", "v")).Reader().Audit(t.Context(), "", began, nobody), http.StatusForbidden, "without labels")

	elsewhere := Standalone(t).User(t, "actions elsewhere")
	elsewhere.Write("1// pulse{user=ada} 1\n1// pulse{user=bob} 1")
	elsewhere.Fetch("pulse{user=ada}")
	here := d.User(t, "actions elsewhere")
	here.Restore(Resealed(t, elsewhere.Backup(), elsewhere.Ring, d.Ring))
	actions := func(selector string) (all []string) {
		for _, a := range here.Audit(selector, began) {
			all = append(all, a.Action)
		}
		slices.Sort(all)
		return slices.Compact(all)
	}
	require.ElementsMatch(t, []string{"read", "backup", "restore"}, actions("pulse{user=ada}"))
	require.ElementsMatch(t, []string{"backup", "restore"}, actions("pulse{user=bob}"))
}
