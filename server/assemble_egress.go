package server

import (
	"cmp"
	"runtime"
	"time"

	"github.com/weftdb/weft/egress"
	"github.com/weftdb/weft/server/internal/tsdbinfo"
)

func (a *assembly) addEgress() {
	config := a.server.Egress
	if a.peers == nil { // which leaves writes the other half
		config.LongQueries = cmp.Or(config.LongQueries, max(1, runtime.GOMAXPROCS(0)/2))
	}
	d := a.deployment
	e := egress.New(config, egress.Parts{
		Querier:  a.querier,
		Guard:    a.guard,
		Topic:    a.topic,
		Limits:   a.limits,
		Ingress:  a.ingress,
		Deletes:  a.deletes,
		Holds:    a.holds,
		Log:      d.Log,
		Regions:  d.Table,
		Ring:     d.Ring,
		Layout:   d.Layout,
		Logger:   d.Logger,
		Memory:   a.memory,
		Metrics:  a.server.metrics,
		Deadline: d.Deadline,
		Now:      time.Now,
	})
	e.Mount(a.mux)
	a.roles.add(e.Run, nil)
	a.roles.report(minor, e.Problems)
}

// addOpenTSDBInfo serves the endpoints by which OpenTSDB's clients ask what a server is.
func (a *assembly) addOpenTSDBInfo() {
	tsdbinfo.Mount(a.mux, a.guard, a.server.metrics)
}
