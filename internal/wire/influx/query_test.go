package influx

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestQueries(t *testing.T) {
	for query, want := range map[string][]Statement{
		`CREATE DATABASE "a; \"b\" WITH DURATION 1d"`:                        {CreateDatabase},
		"create database if not exists a;\n show\tdatabases;":                {CreateDatabase, ShowDatabases},
		`CREATE DATABASE a WITH DURATION INF REPLICATION 1 NAME "autogen"`:   {CreateDatabase},
		`CREATE DATABASE a WITH DURATION 0s SHARD DURATION 1w NAME duration`: {CreateDatabase},
	} {
		got, err := ParseQuery(query)
		require.NoError(t, err, query)
		assert.Equal(t, want, got, query)
	}
	for query, want := range map[string]error{
		`CREATE DATABASE "a" WITH DURATION 30d`:      errRetention,
		`CREATE DATABASE a WITH DURATION 0d12h`:      errRetention,
		`ALTER RETENTION POLICY p ON a DURATION 30d`: errRetention,
		`CREATE DATABASE a; DROP DATABASE b`:         errUnsupported,
		`CREATE DATABASE`:                            errUnsupported,
		` ; `:                                        errUnsupported,
	} {
		_, err := ParseQuery(query)
		assert.ErrorIs(t, err, want, query)
	}
	_, err := ParseQuery(strings.Repeat("SHOW DATABASES;", maxStatements+1))
	assert.ErrorContains(t, err, "limit")
}

func FuzzParseQuery(f *testing.F) {
	f.Add(`CREATE DATABASE "a\"b" WITH DURATION 0s NAME x; SHOW DATABASES`)
	f.Fuzz(func(t *testing.T, query string) {
		statements, err := ParseQuery(query)
		require.NotEqual(t, err == nil, len(statements) == 0)
		require.LessOrEqual(t, len(statements), 1+strings.Count(query, ";"))
		// Nothing that comes before it lets a retention through.
		_, err = ParseQuery(query + "; CREATE DATABASE a WITH DURATION 30d")
		require.Error(t, err)
	})
}
