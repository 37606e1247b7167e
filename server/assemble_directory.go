package server

import (
	"time"

	"github.com/weftdb/weft/directory"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/log"
)

func (a *assembly) addDirectory() {
	d := a.deployment
	dir := directory.New(a.server.Directory, directory.Parts{
		Log: d.Log, LogKeepsLast: a.peers != nil, Table: d.Table, Ring: d.Ring, Layout: d.Layout, Watch: d.Watch, Memory: a.memory,
		Logger: d.Logger, Metrics: a.server.metrics, Deadline: d.Deadline, Now: time.Now,
	})
	a.localDirectory = dir
	a.roles.add(a.withSettledKey(dir.Run), dir.Ready)
	a.addLag(log.NewLag(a.server.metrics, service.RoleDirectory, d.Log, log.Metadata, dir.Status))
	if a.peers == nil {
		a.directory = dir
		return
	}
	a.self.Partitions = dir.Partitions
	a.self.Shard = a.server.Directory.Shard
	a.peers.ServeDirectory(a.mux, dir)
	a.peers.ServeStatus(a.mux, dir.Status)
}
