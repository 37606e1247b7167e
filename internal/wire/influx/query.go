package influx

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Statement is one of those that InfluxDB's clients send before they write.
type Statement int

// The statements.
const (
	CreateDatabase Statement = iota
	ShowDatabases
)

// maxStatements bounds a query, as each statement may be answered with a long list.
const maxStatements = 100

var (
	errUnsupported = errors.New("of InfluxQL only CREATE DATABASE and SHOW DATABASES are accepted; read through /api/v0/fetch")
	errRetention   = errors.New("a retention cannot be set through InfluxQL; set it with weft retention, on a selector such as ~.*{db=NAME}")
)

var (
	quotedName = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	// These match a statement in upper case with single spaces.
	createDatabase = regexp.MustCompile(`^CREATE DATABASE (?:IF NOT EXISTS )?\S+` +
		`(?: WITH(?: DURATION (\S+))?(?: REPLICATION \d+)?(?: SHARD DURATION \S+)?(?: NAME \S+)?)?$`)
	setPolicy = regexp.MustCompile(`^(?:CREATE|ALTER) RETENTION POLICY `)
	forever   = regexp.MustCompile(`^(?:INF|0+[A-Z]*)$`)
)

// ParseQuery reads statements of InfluxQL that are separated by semicolons.
// It refuses any that asks for something which Weft would not do, such as a retention.
func ParseQuery(query string) ([]Statement, error) {
	// Which names are given does not matter, and a quoted one may hold a space or a semicolon.
	query = strings.ToUpper(quotedName.ReplaceAllString(query, " X "))
	var statements []Statement
	for text := range strings.SplitSeq(query, ";") {
		words := strings.Fields(text)
		if len(words) == 0 {
			continue
		}
		if len(statements) == maxStatements {
			return nil, fmt.Errorf("the query has more than the limit of %d statements", maxStatements)
		}
		statement, err := parseStatement(strings.Join(words, " "))
		if err != nil {
			return nil, err
		}
		statements = append(statements, statement)
	}
	if len(statements) == 0 {
		return nil, errUnsupported
	}
	return statements, nil
}

func parseStatement(text string) (Statement, error) {
	if text == "SHOW DATABASES" {
		return ShowDatabases, nil
	}
	if setPolicy.MatchString(text) {
		return 0, errRetention
	}
	parts := createDatabase.FindStringSubmatch(text)
	if parts == nil {
		return 0, errUnsupported
	}
	if duration := parts[1]; duration != "" && !forever.MatchString(duration) {
		return 0, errRetention
	}
	return CreateDatabase, nil
}
