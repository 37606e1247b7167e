package server

import (
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/store"
)

func (a *assembly) addStore() {
	d := a.deployment
	st := store.New(d, a.server.Store)
	a.localStore = st
	running := a.roles.add(st.Run, st.Ready)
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
