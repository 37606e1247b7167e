package server

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/store"
)

// kafkaGatherTime keeps a Store to 20 fetches a second for each partition, unless they are large or a read waits.
const kafkaGatherTime = 50 * time.Millisecond

func (a *assembly) addStore() {
	d := a.deployment
	parts := a.sparingSpace(storeParts(d, a.server.metrics))
	parts.Memory = a.memory
	parts.ErasuresFrom = func(ctx context.Context, partition int32) (keys.Version, error) {
		return a.ledger.LowestFloor(ctx, d.Layout, partition)
	}
	config := a.server.Store
	if a.peers != nil {
		config.GatherFor = kafkaGatherTime
	}
	st := store.New(config, parts)
	a.localStore = st
	running := a.roles.add(a.withSettledKey(st.Run), st.Ready)
	a.addLag(log.NewLag(a.server.metrics, service.RoleStore, d.Log, log.Data, st.Status))
	if a.peers == nil {
		a.store = st
		return
	}
	a.self.Partitions = st.Partitions
	a.roles.handOver = running
	a.peers.ServeStore(a.mux, st)
	a.peers.ServeStatus(a.mux, st.Status)
}

// storeParts returns what a Store takes of a deployment. metrics may be nil.
func storeParts(d *deploy.Deployment, metrics prometheus.Registerer) store.Parts {
	return store.Parts{
		Log:      d.Log,
		Table:    d.Table,
		Ring:     d.Ring,
		Layout:   d.Layout,
		Format:   d.Format,
		Watch:    d.Watch,
		Logger:   d.Logger,
		Metrics:  metrics,
		Deadline: d.Deadline,
		Now:      time.Now,
	}
}
