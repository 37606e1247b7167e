package server

import (
	"context"
	"errors"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log/kafkalog"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/hbasetable"
	"github.com/weftdb/weft/pkg/keys"
)

// openCluster waits for as long as Kafka or HBase is away, so that everything can start in any order.
func (s *Server) openCluster(ctx context.Context, d *deploy.Deployment) (created bool, err error) {
	d.Ring, err = keys.LoadRing(s.Dir)
	if err != nil {
		return false, err
	}
	d.Table = hbasetable.Open(s.Cluster.HBase, s.Cluster.Name, table.NewMetrics(s.metrics))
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
		d.Log = l
		s.topics = &topicMonitor{kafka: l, deployment: d}
	}
	if err := d.Load(ctx); err != nil {
		return err
	}
	if err := s.topics.checkAtStart(ctx); err != nil {
		return err
	}
	return d.WatchLog(ctx)
}
