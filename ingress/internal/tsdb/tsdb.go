// Package tsdb is the front for OpenTSDB's writes: points as JSON and as telnet's lines, annotations, and the assignment
// of names. Its clients discard a batch of points that gets a 4xx, so the good ones are kept.
package tsdb

import (
	"sync"
	"time"

	"github.com/weftdb/weft/ingress/internal/appender"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/catalog"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/keys"
)

// Front is safe for concurrent use.
type Front struct {
	Rules    opentsdb.Rules
	Appender *appender.Appender
	Guard    *auth.Guard
	Querier  *query.Querier
	Ring     *keys.Ring
	Now      func() time.Time

	putReaders sync.Pool // of *opentsdb.PutReader
}

func (f *Front) catalogFor(caller *auth.Caller) catalog.Catalog {
	return catalog.New(f.Querier.For(caller), f.Ring)
}
