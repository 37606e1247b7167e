package suite

import (
	"fmt"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/wire/wrapper"
	"github.com/weftdb/weft/pkg/gts"
)

// Do sends commands to plasma, and returns what comes until they are in force.
func (s *Socket) Do(commands ...string) (messages []string) {
	s.tb.Helper()
	s.Say(append(commands, "SYNC")...)
	for message := s.Next(); message != "OK SYNC"; message = s.Next() {
		messages = append(messages, message)
	}
	return messages
}

// Subscribe returns a socket on which a subscription is in force.
func (u User) Subscribe(address, selector string, commands ...string) *Socket {
	u.Helper()
	s := Dial(u, address, "plasma")
	require.Empty(u, s.Do(append(commands, "SUBSCRIBE "+u.Token+" "+selector)...))
	return s
}

// PlasmaOrder has points written by one server after another, and received on every reader.
func PlasmaOrder(t *testing.T, d *Target) {
	u := d.User(t, "ordered")
	u.Write("0// c{n=0} -1")
	var sockets []*Socket
	for _, address := range d.Readers {
		sockets = append(sockets, u.Subscribe(address, "c{}", "FULLTEXT"))
	}
	const rounds, series, each = 20, 8, 50
	for round := range rounds {
		var lines strings.Builder
		for i := round * each; i < (round+1)*each; i++ {
			for n := range series {
				fmt.Fprintf(&lines, "%d// c{n=%d} %d\n", i*7919%100, n, i)
			}
		}
		require.NoError(t, u.Writer().Update(t.Context(), strings.NewReader(lines.String())))
	}
	for _, s := range sockets {
		next := map[string]int{}
		for left := rounds * series * each; left > 0; {
			for line := range strings.Lines(s.Next()) {
				name := strings.Fields(line)[1]
				require.Equal(t, fmt.Sprintf("%d// %s %d\n", next[name]*7919%100, name, next[name]), line)
				next[name]++
				left--
			}
		}
		require.Len(t, next, series)
		require.Empty(t, s.Do("CLEAR"))
	}
	require.Zero(t, Metric(t, d.Readers, "weft_plasma_subscribers"))
	read := Metric(t, d.Readers, "weft_plasma_records_total")
	u.Write("1// c{n=0} 1")
	u.Fetch("c{}")
	require.Equal(t, read, Metric(t, d.Readers, "weft_plasma_records_total"), "the log is not read for nobody")
}

// PlasmaReach checks which points a socket gets. Those of one app and labels share a partition, and so an order.
func PlasmaReach(t *testing.T, d *Target) {
	u, other := d.User(t, "live"), d.User(t, "live-other")
	narrow := u.With(d.Token(t, "live", "read", "site", "a"))
	u.Write("1// old{site=a} 1\n1// old{site=b} 1\n1// old{}{site=a} 1")
	s, neighbour := narrow.Subscribe(d.Readers[0], "~.*{}"), other.Subscribe(d.Readers[0], "~.*{}")
	require.Equal(t, []string{"KO Invalid token.", "KO Invalid token.", "KO Invalid subscription selector.", "SUB old{.app=live,site=a}"},
		s.Do("SUBSCRIBE nonsense a{}", "SUBSCRIBE "+d.Token(t, "live", "write")+" a{}", "SUBSCRIBE "+u.Token+" a", "SUBSCRIPTIONS"))

	other.Write("2// new{site=a} 0")
	require.Equal(t, "2// new{.app=live-other,site=a} 0\n", neighbour.Next())
	u.Write("2// old{site=b} 0\n2// new{site=b} 0\n2// new{}{site=a} 0\n2// old{} 0")
	u.Write("2// new{site=a} 2\n=1/0:0/5 'a b'\n2// old{site=a} T")
	require.Equal(t, "2// new{.app=live,site=a} 2\n=1/0.0:0.0/5 'a%20b'\n2// old{.app=live,site=a} T\n", s.Next())
	require.Equal(t, []string{"SUB new{.app=live,site=a}", "SUB old{.app=live,site=a}"}, s.Do("SUBSCRIPTIONS"))

	require.Empty(t, s.Do("UNSUBSCRIBE "+narrow.Token+" ~o.*{}", "JSON"))
	u.Delete("new{}", gts.AllTime())
	u.Write("3// old{site=a} 0\n3// other{site=a} 0\n3/0:0/5 new{site=a} 'x,\"'\n=4// 1.5")
	require.JSONEq(t, `[{"c":"new","l":{".app":"live","site":"a"},"t":3,"v":"x,\"","lat":0,"lon":0,"elev":5},{"c":"new","l":{".app":"live","site":"a"},"t":4,"v":1.5}]`, s.Next())

	require.Empty(t, s.Do("WRAPPER"))
	u.Write("5// new{site=a} 5\n=6// 6")
	data, err := wrapper.Text().DecodeString(s.Next())
	require.NoError(t, err)
	w, err := wrapper.Parse(data, wrapper.Limit(1<<20))
	require.NoError(t, err)
	var points gts.Points
	require.NoError(t, w.Points(&points, wrapper.Limit(1<<20)))
	require.Equal(t, []any{"new", []int64{5, 6}, []uint64{5, 6}}, []any{w.Class, points.Times, points.Values})
	require.Empty(t, s.Do("RAW"))
	u.Write("5// new{site=a} 5\n=6// 6")
	require.Regexp(t, `^0// [\w.]+:`+wrapper.Text().EncodeToString(w.Encoded)+"$", s.Next())

	// A series is followed while its attributes match, and a revocation ends only the subscriptions of its token.
	require.Empty(t, s.Do("TEXT", "SUBSCRIBE "+u.Token+" old{watch=yes}"))
	u.must(u.Call("POST", "tokens/revoke", fmt.Sprintf(`{"token":%q}`, narrow.Token)))
	u.Write("7// new{site=a} 0")
	require.Equal(t, "KO Invalid token.", s.Next())
	u.Meta("old{site=a}{watch=yes}")
	u.Write("8// new{site=a} 0\n8// old{site=a} 8")
	require.Equal(t, "8// old{.app=live,site=a} 8\n", s.Next())
	require.Empty(t, s.Do("UNSUBSCRIBE "+u.Token+" old{watch=yes}", "SUBSCRIPTIONS"))
	s.Say("DANCE")
	require.Empty(t, s.Closed(websocket.StatusPolicyViolation, "Invalid verb."))
	require.Empty(t, neighbour.Do("CLEAR"))
}
