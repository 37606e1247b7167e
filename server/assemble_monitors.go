package server

import "github.com/weftdb/weft/internal/cluster/service"

// addMonitors has a daemon report what is wrong with Kafka and HBase. An Ingress takes writes without HBase, and so does not look.
func (a *assembly) addMonitors() {
	storage := a.server.storage
	a.roles.report(major, storage.kafka.Problems)
	if a.server.Role != service.RoleIngress {
		a.roles.addEndless(storage.hbase.Monitor, nil)
		a.roles.report(major, storage.hbase.Problems)
	}
}
