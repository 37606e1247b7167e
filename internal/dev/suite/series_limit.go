package suite

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/internal/wire/prom/promtest"
)

// SeriesLimitKeepsWhatFits checks that agents are not told to send again a batch that the series limit will never let in.
// It writes to one Ingress, since several may together overshoot a little.
func SeriesLimitKeepsWhatFits(t *testing.T, d *Target) {
	one := *d
	one.Writers = d.Writers[len(d.Writers)-1:]
	u := one.User(t, "full")
	u.Write("1// old.v{k=a} 1")
	u.must(u.Call(http.MethodPost, "limits", `{"app":"full","series":1}`))
	defer func() { u.must(u.Call(http.MethodPost, "limits", `{"app":"full"}`)) }() // other scenarios list every app's limits

	for _, path := range []string{"/write?precision=s", "/api/v2/write?precision=s"} {
		err := u.Influx(path, "old,k=a v=2i 2\nnew,k=a v=2i 2\nbroken")
		Refused(t, err, http.StatusBadRequest, "partial write")
		assert.Regexp(t, `unable to parse 'broken'.*limit.*new\.v\{k=a\}.* dropped=2`, err.Error())
	}

	answer := u.remoteWrite(prom.V1, promtest.V1(named("old.v,k,a", at(3000, 3)), named("new.v,k,a", at(3000, 3), at(3001, 3))))
	assert.Regexp(t, `(?s)^400 1 partial write: 1 samples were stored, and 2 .*limit.*new\.v\{k=a\}`, answer)

	put := func(query string) error {
		const points = `[{"metric":"old.v","timestamp":4,"value":4,"tags":{"k":"a"}},{"metric":"new.v","timestamp":4,"value":4.5,"tags":{"k":"a"}}]`
		_, err := Text(u.Writer().Do(t.Context(), http.MethodPost, "/api/put"+query, "application/json", strings.NewReader(points)))
		return err
	}
	Refused(t, put(""), http.StatusBadRequest, "limit")
	Refused(t, put("?summary"), http.StatusBadRequest, `{"failed":1,"success":1}`)
	Refused(t, put("?details"), http.StatusBadRequest, `"datapoint":{"metric":"new.v","timestamp":4,"value":"4.5","tags":{"k":"a"}}`)

	outcome, err := u.Writer().PutLines(t.Context(), []byte("old.v 5 5 k=a\nnew.v 5 5 k=a\n"))
	require.NoError(t, err)
	assert.Equal(t, 1, outcome.Success)
	assert.Equal(t, 1, outcome.Failed)
	assert.Contains(t, outcome.OverLimit, "limit")

	assert.Equal(t, "5000000// old.v{.app=full,k=a} 5\n=4000000// 4\n=3000000// 3.0\n=2000000// 2\n=1// 1\n", u.Fetch("~.*{}"))
}
