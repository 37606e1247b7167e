package server

import (
	"context"
	"errors"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log/kafkalog"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/hbasetable"
	"github.com/weftdb/weft/pkg/keys"
)

// clusterStorage is a cluster's log and table as they were opened, with nothing in front of them.
type clusterStorage struct {
	kafka *kafkalog.Log
	hbase *hbasetable.Table
}

// openCluster waits for as long as Kafka or HBase is away, so that everything can start in any order.
func (s *Server) openCluster(ctx context.Context, d *deploy.Deployment) (created bool, err error) {
	d.Ring, err = keys.LoadRing(s.Dir)
	if err != nil {
		return false, err
	}
	s.storage.hbase = hbasetable.Open(s.Cluster.HBase, s.Cluster.Name, table.NewMetrics(s.metrics))
	d.Table = s.storage.hbase
	logged := ""
	return false, wait.Retry(ctx, isUnavailable, func() error {
		err := s.connect(ctx, d)
		if !isUnavailable(err) || ctx.Err() != nil {
			return err
		}
		s.setProblem(err)
		if err.Error() != logged {
			logged = err.Error()
			s.Logger.Warn("waiting for Kafka and HBase", "reason", err)
		}
		return err
	})
}

// monitorCluster has a daemon report what is wrong with Kafka and HBase. An Ingress takes writes without HBase, and so does not look.
func (s *Server) monitorCluster(r *roles) {
	r.report(major, s.storage.kafka.Problems)
	if s.Role != service.RoleIngress {
		r.addEndless(s.storage.hbase.Monitor, nil)
		r.report(major, s.storage.hbase.Problems)
	}
}

func isUnavailable(err error) bool { return errors.Is(err, fault.Unavailable) }

// connect makes one attempt to open a cluster's log, and to check it against the table.
func (s *Server) connect(ctx context.Context, d *deploy.Deployment) error {
	ctx, cancel := context.WithTimeout(ctx, s.Deadline)
	defer cancel()
	if d.Log == nil {
		l, err := kafkalog.Open(ctx, s.Cluster.Kafka, s.Cluster.Name)
		if err != nil {
			return err
		}
		s.storage.kafka = l
		s.logSize = l.Size
		d.Log = l
		s.topics = &topicMonitor{kafka: l, deployment: d}
	}
	if err := s.checkTableSettings(ctx); err != nil {
		return err
	}
	if err := d.Load(ctx); err != nil {
		return err
	}
	if err := s.topics.checkAtStart(ctx); err != nil {
		return err
	}
	return d.WatchLog(ctx)
}

// checkTableSettings lets a daemon start while HBase has no master, which serving regions does not need. It looks again later.
func (s *Server) checkTableSettings(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, s.Deadline/4)
	defer cancel()
	err := s.storage.hbase.CheckSettings(ctx)
	if isUnavailable(err) {
		return nil
	}
	return err
}
