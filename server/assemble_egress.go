package server

import (
	"cmp"
	"runtime"

	"github.com/weftdb/weft/egress"
	"github.com/weftdb/weft/internal/wire/opentsdb"
)

func (a *assembly) addEgress() {
	config := a.server.Egress
	if a.peers == nil { // which leaves writes the other half
		config.LongQueries = cmp.Or(config.LongQueries, max(1, runtime.GOMAXPROCS(0)/2))
	}
	a.roles.add(egress.New(a.deployment, config, a.guard, a.querier, a.directory, a.store).Mount(a.mux, a.ingress), nil)
}

// addOpenTSDBInfo serves the endpoints by which OpenTSDB's clients ask what a server is.
func (a *assembly) addOpenTSDBInfo() {
	opentsdb.MountInfo(a.mux, a.guard, a.server.metrics)
}
