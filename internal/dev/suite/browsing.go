package suite

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/wire/contract"
)

// Browsing checks the endpoints that the console stands on.
func Browsing(t *testing.T, d *Target) {
	u, stranger := d.User(t, "browsing"), d.User(t, "browsing elsewhere")
	narrow := u.With(d.Token(t, "browsing", "read", "site", "b"))
	u.Write("1// temp{site=a} 1\n1/48.5:-4.25/1200 temp{site=a,room=%3Dx.1}{unit=C} '+1'\n=2// 2.0\n1// tide{site=b,room=x21} T")
	ask := func(u User, endpoint string, params ...string) (string, error) {
		return Text(u.Reader().Form(t.Context(), endpoint, Params(params...)))
	}

	t.Run("completion", func(t *testing.T) {
		for _, c := range []struct {
			User
			params, want string
		}{
			{u, "of class prefix t", `["temp","tide"]`},
			{u, "of key prefix r", `["room"]`},
			{u, "of key selector temp{}", `["room","site","unit"]`},
			{u, "of class selector ~.*{site=b}", `["tide"]`},
			{u, "of value key room prefix =x.", `["=x.1"]`},
			{u, "of value key room prefix x.", `[]`},
			{narrow, "of class", `["tide"]`},
			{narrow, "of value key site", `["b"]`},
			{stranger, "of class", `[]`},
			{stranger, "of value key site", `[]`},
		} {
			require.JSONEq(t, c.want, u.must(ask(c.User, "complete", strings.Fields(c.params)...)), c.params)
		}
		_, err := ask(u, "complete", "of", "value")
		Refused(t, err, http.StatusBadRequest, "'key'")
	})

	t.Run("search", func(t *testing.T) { searchByWords(t, d) })

	t.Run("sizes", func(t *testing.T) {
		Eventually(t, func() bool { return u.Status().LogBytes != nil && *u.Status().LogBytes > 0 })
	})

	t.Run("counts and ids", func(t *testing.T) {
		require.Equal(t, "3\n1\n0\n", u.Find("temp{} tide{}", "format", "count")+narrow.Find("~.*{}", "format", "count")+stranger.Find("~.*{}", "format", "count"))
		id := regexp.MustCompile(`uuid=([0-9a-f-]+)`).FindStringSubmatch(u.Find("temp{room=}", "showuuid", "", "showattr", ""))[1]
		byID := []string{"uuid", id + "," + id, "end", "9", "count", "9"}
		require.Equal(t, "1// temp{.app=browsing,site=a} 1\n", u.must(ask(u, "fetch", byID...)))
		require.Empty(t, u.must(ask(narrow, "fetch", byID...))+u.must(ask(stranger, "fetch", byID...)))
		for _, bad := range []string{"", id + "0", id + ",x"} {
			_, err := ask(u, "find", "uuid", bad)
			Refused(t, err, http.StatusBadRequest, "showuuid")
		}
	})

	t.Run("csv", func(t *testing.T) {
		require.Equal(t, "time,class,value,latitude,longitude,elevation,room,site,attribute:unit\n"+
			"1970-01-01T00:00:00.000002Z,temp,2.0,,,,'=x.1,a,C\n1970-01-01T00:00:00.000001Z,temp,'+1,48.5,-4.25,1.2,'=x.1,a,C\n"+
			"1970-01-01T00:00:00.000001Z,tide,true,,,,x21,b,\n", u.Fetch("temp{room~.+} tide{}", "format", "csv"))
	})

	t.Run("outlines", func(t *testing.T) {
		var lines strings.Builder
		for i := range 1024 {
			fmt.Fprintf(&lines, "%d// long{n=1} %d\n%[1]d// long{n=2} 0\n", i, map[int]int{100: 9, 900: -9}[i])
		}
		u.Write(lines.String() + "1// long{n=3} 5")
		parts := strings.SplitAfter(strings.ReplaceAll(u.Fetch("long{}", "outline", "8", "showattr", ""), "\n=", " "), "\n")
		require.ElementsMatch(t, []string{
			"1023// long{.app=browsing,n=1}{.outlined=1024} 0 900// -9 512// 0 511// 0 100// 9 0// 0\n",
			"1023// long{.app=browsing,n=2}{.outlined=1024} 0 512// 0 511// 0 0// 0\n", "1// long{.app=browsing,n=3}{} 5\n", "",
		}, parts)
		require.Equal(t, u.Fetch("long{}"), u.Fetch("long{}", "outline", "1024"))
		for i := range 20 {
			u.Write(fmt.Sprintf("%d/%d:0/ trip{} 0", i, min(1, max(0, i-18))))
		}
		track := u.Fetch("trip{}", "outline", "8", "track", "", "showattr", "")
		require.Contains(t, track, "{.outlined=20,.tolerance=0}")
		require.Equal(t, 8, strings.Count(track, "\n"))
		_, err := u.Try("fetch", "long{}", "end", "1", "count", "1", "outline", "7")
		Refused(t, err, http.StatusBadRequest, "from 8 to 50000")
	})

	t.Run("the page and the caller", func(t *testing.T) {
		require.Contains(t, u.must(Get(t.Context(), d.Readers[0], "/")), `src="console/console.js"`)
		require.Contains(t, u.must(Get(t.Context(), d.Readers[0], "/console/console.js")), "WarpScript")
		var me contract.Grant
		require.NoError(t, narrow.Reader().JSON(t.Context(), "whoami", nil, &me))
		require.Equal(t, "browsing [read] map[site:b]", fmt.Sprint(me.App, " ", me.Scopes, " ", me.Labels))
		for _, endpoint := range []string{"whoami", "functions", "complete"} {
			Refused(t, u.With("wrong").Reader().JSON(t.Context(), endpoint, nil, new(json.RawMessage)), http.StatusForbidden, "Invalid token")
		}
	})

	t.Run("rates", func(t *testing.T) {
		require.Eventually(t, func() bool {
			var s contract.Status
			_, err := u.Try("fetch", "tide{}", "end", "1", "count", "1")
			return err == nil && u.Writer().Update(t.Context(), strings.NewReader("// pulse{} 1")) == nil && u.Reader().JSON(t.Context(), "status", nil, &s) == nil &&
				slices.ContainsFunc(s.Daemons, func(d contract.Daemon) bool { return d.Written > 0 }) &&
				slices.ContainsFunc(s.Daemons, func(d contract.Daemon) bool { return d.Read > 0 })
		}, time.Minute, 100*time.Millisecond)
	})
}

func searchByWords(t *testing.T, d *Target) {
	u := d.User(t, "searching")
	var lines strings.Builder
	for _, class := range []string{"van.Speed", "van.battery", "van.state"} {
		fmt.Fprintf(&lines, "1// %s{van=v1} 1\n1// %[1]s{van=v2}{depot=north} 1\n", class)
	}
	for i := range 1000 {
		fmt.Fprintf(&lines, "1// load{host=h%03d} 1\n", i)
	}
	u.Write(lines.String())
	var answer struct {
		Series, ClassCount int
		Classes            []service.NameCount
		Listed             []struct {
			C string
			L map[string]string
		}
	}
	search := func(u User, selector string, params ...string) (listed []string) {
		answer.Listed = nil
		form := Params("selector", selector)
		for pair := range slices.Chunk(params, 2) {
			form.Add(pair[0], pair[1])
		}
		require.NoError(t, json.Unmarshal([]byte(u.must(Text(u.Reader().Form(t.Context(), "search", form)))), &answer))
		for _, s := range answer.Listed {
			listed = append(listed, strings.TrimPrefix(s.C, "van.")+" "+s.L["van"]+s.L["host"])
		}
		return listed
	}
	for words, want := range map[string]string{
		"v1":               "Speed v1, battery v1, state v1",
		"SPEED v1":         "Speed v1",
		"speed battery":    "Speed v1, Speed v2, battery v1, battery v2",
		"speed battery v2": "Speed v2, battery v2",
		"v1 v2 state":      "state v1, state v2",
		"van.*ry north":    "battery v2",
		"speed nothing":    "",
	} {
		var params []string
		for word := range strings.FieldsSeq(words) {
			params = append(params, "word", word)
		}
		require.Equal(t, want, strings.Join(search(u, "~.*{}", params...), ", "), words)
		require.Len(t, answer.Listed, answer.Series)
	}

	u.Exec("{ 'k' 'v' } $token KVSTORE")
	require.Len(t, search(u, "~.*{}", "word", "kv:", "reserved", ""), 1)
	listed := search(u, "~.*{}")
	require.Equal(t, []string{"load h000", "load h199"}, []string{listed[0], listed[len(listed)-1]})
	require.Equal(t, []int{1006, 4, 200}, []int{answer.Series, answer.ClassCount, len(listed)})
	require.Equal(t, service.NameCount{Name: "van.state", Series: 2}, answer.Classes[3])
	require.Equal(t, []string{"state v1", "state v2"}, search(u, "~.*{}", "class", "van.state"))
	require.Equal(t, []string{"state v1", "state v2"}, search(u, "van.state{} van.state{van=v1}"))
	require.Equal(t, []string{"Speed v2"}, search(u.With(d.Token(t, "searching", "read", "van", "v2")), "~.*{}", "word", "speed"))
}
