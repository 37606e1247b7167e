package suite

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// sortedPoints returns every point that matches, each on a line with its series, sorted.
func (u User) sortedPoints(selector string) []string {
	u.Helper()
	text := strings.TrimSpace(u.Fetch(selector, "format", "fulltext"))
	return slices.Sorted(strings.SplitSeq(text, "\n"))
}

// influxQL posts a query as Telegraf does.
func (u User) influxQL(query string) (string, error) {
	form := url.Values{"q": {query}}.Encode()
	return Text(u.Writer().Do(u.Context(), http.MethodPost, "/query", "application/x-www-form-urlencoded", strings.NewReader(form)))
}

// InfluxDatabases checks that what InfluxDB keeps apart is kept apart.
func InfluxDatabases(t *testing.T, d *Target) {
	u := d.User(t, "dbs")
	for _, write := range []struct{ path, line string }{
		{"/api/v2/write?org=o&bucket=prod", "m v=1i 1000"},
		{"/api/v2/write?org=o&bucket=staging", "m v=2i 1000"},
		{"/write?db=prod&rp=autogen", "m v=3i 2000"},
		{"/write?db=prod&rp=weekly", "m v=4i 1000"},
		{"/write?db=a;b", "m v=5i 1000"},
		{"/write?db=", "m v=6i 1000"},
		{"/write?db=prod", "pg,db=orders v=1i 1000"},
		{"/write?db=staging", "pg,db=orders v=2i 1000"},
	} {
		require.NoError(t, u.Influx(write.path, write.line))
	}
	assert.Equal(t, []string{
		"1// m.v{.app=dbs,db=a%3Bb} 5",
		"1// m.v{.app=dbs,db=prod,rp=weekly} 4",
		"1// m.v{.app=dbs,db=prod} 1",
		"1// m.v{.app=dbs,db=staging} 2",
		"1// m.v{.app=dbs} 6",
		"2// m.v{.app=dbs,db=prod} 3",
	}, u.sortedPoints("m.v{}"))
	assert.Equal(t, []string{
		"1// pg.v{.app=dbs,db=orders,influx_db=prod} 1",
		"1// pg.v{.app=dbs,db=orders,influx_db=staging} 2",
	}, u.sortedPoints("pg.v{}"))

	bound := u.With(d.Token(t, "dbs", "write", "db", "prod"))
	require.NoError(t, bound.Influx("/write?db=prod", "bound v=1i 1000"))
	require.NoError(t, bound.Influx("/write?db=staging", "bound v=2i 1000"))
	assert.Equal(t, []string{
		"1// bound.v{.app=dbs,db=prod,influx_db=staging} 2",
		"1// bound.v{.app=dbs,db=prod} 1",
	}, u.sortedPoints("bound.v{}"))

	Refused(t, u.Influx("/write?db=prod", "bad,db=a,influx_db=b v=1i"), http.StatusBadRequest, "influx_db")
	Refused(t, u.Influx("/write?db=%FF", "bad v=1i"), http.StatusBadRequest, "UTF-8")
	Refused(t, u.Influx("/write?db=100%", "bad v=1i"), http.StatusBadRequest, "URL-encoded")
	Refused(t, u.Influx("/write", "bad,.owner=a v=1i"), http.StatusBadRequest, ".owner")
	assert.Empty(t, u.Find("bad.v{}"))
}

// InfluxQuestions checks what InfluxDB's clients ask before they write.
func InfluxQuestions(t *testing.T, d *Target) {
	u := d.User(t, "questions")
	writer := u.With(d.Token(t, "questions", "write"))
	for _, query := range []string{
		`CREATE DATABASE "a" WITH DURATION 30d`,
		`CREATE DATABASE a; create database b with duration 1h replication 1`,
		`CREATE RETENTION POLICY week ON a DURATION 7d REPLICATION 1`,
	} {
		_, err := writer.influxQL(query)
		Refused(t, err, http.StatusBadRequest, "weft retention")
	}
	_, err := writer.influxQL("CREATE DATABASE a; DROP DATABASE a")
	Refused(t, err, http.StatusBadRequest, "of InfluxQL only")
	_, err = u.With("").influxQL("SHOW DATABASES")
	Refused(t, err, http.StatusForbidden, "token missing")

	require.NoError(t, writer.Influx("/write?db=prod", "m v=1i"))
	require.NoError(t, writer.Influx("/write?db=staging", "pg,db=orders v=1i"))
	listing := func(values string) string {
		return `{"results":[{"statement_id":0,"series":[{"name":"databases","columns":["name"],"values":` + values + `}]}]}`
	}
	assert.JSONEq(t, listing(`[["prod"],["staging"]]`), u.must(u.influxQL("SHOW DATABASES")))
	assert.JSONEq(t, listing(`[]`), u.must(d.User(t, "questions-other").influxQL("SHOW DATABASES")))
	assert.JSONEq(t, listing(`[]`), u.must(writer.influxQL("show databases;")), "a writer reads no names")
	bound := u.With(d.Token(t, "questions", "write", "db", "mine"))
	assert.JSONEq(t, listing(`[["mine"]]`), u.must(bound.influxQL("SHOW DATABASES")))
	asked := u.must(Text(writer.Reader().Do(t.Context(), http.MethodGet, "/query?db=new&q=SHOW+DATABASES", "", nil)))
	assert.JSONEq(t, listing(`[["new"]]`), asked)

	for _, address := range slices.Concat(d.Readers, d.Writers) {
		assert.Contains(t, u.must(Get(t.Context(), address, "/health")), `"status":"pass"`)
	}
}

// InfluxNanoseconds checks that a batch does not overwrite its own points when their times are cut to microseconds.
func InfluxNanoseconds(t *testing.T, d *Target) {
	u := d.User(t, "nanos")
	batch := strings.Join([]string{
		"log n=1i 1000",
		"log n=2i 5000",
		"log n=3i 1001", // would replace the first
		"log other=4i 1002",
		"log,host=b n=5i 1003",
		"log n=6i 7007",
		"log n=7i 7007", // is meant to replace the one before
		"log n=8i 7000",
	}, "\n")
	err := u.Influx("/write", batch)
	Refused(t, err, http.StatusBadRequest, "same microsecond")
	assert.Regexp(t, `\(line 3\).*\(line 8\) dropped=2`, err.Error())
	assert.Equal(t, []string{
		"1// log.n{.app=nanos,host=b} 5",
		"1// log.n{.app=nanos} 1",
		"1// log.other{.app=nanos} 4",
		"5// log.n{.app=nanos} 2",
		"7// log.n{.app=nanos} 7",
	}, u.sortedPoints("~log.*{}"))
}
