package bench

import (
	"encoding/json"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/e2e/cluster"
)

// questDB is that server. A line of InfluxDB's is a row in the table of its measurement.
type questDB struct {
	cluster.QuestDB
	endpoint
}

func startQuestDB(b *testing.B) *questDB {
	q := new(questDB)
	q.Site = cluster.Loopback(b.TempDir(), cluster.FreePorts(1))
	b.Cleanup(q.Kill)
	require.NoError(b, q.Start(b.Context()))
	q.endpoint = newEndpoint(b, "http://"+q.Address(0), "")
	return q
}

// awaitRows returns once a table has exactly that many rows to read. A write is acknowledged before its rows are applied.
func (q *questDB) awaitRows(table string, want int) {
	deadline := time.Now().Add(5 * time.Minute)
	for {
		var answer struct{ Dataset [1][1]int }
		reply := q.get("/exec?query=" + url.QueryEscape("select count() from "+table))
		require.NoError(q.tb, json.Unmarshal([]byte(reply), &answer))
		rows := answer.Dataset[0][0]
		if rows >= want || time.Now().After(deadline) {
			require.Equal(q.tb, want, rows)
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}
