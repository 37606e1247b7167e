// Package server runs Weft's roles in a process: all four on the embedded log and table, or one on
// Kafka and HBase. It opens the storage, wires the roles together, serves HTTP and drains.
package server

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/disk"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/table/pebbletable"
	"github.com/weftdb/weft/pkg/keys"
)

// maxHeaderBytes bounds a request's address and headers.
const maxHeaderBytes = 1 << 20

// Server is one process's worth of Weft. Set its fields, then call Run once.
type Server struct {
	Config
	Logger *slog.Logger
	// Started, if set, is called when the server is first ready.
	Started func(Info)
	// Reload, if set, has the TLS files read again, and the outcome logged, for each signal.
	Reload <-chan os.Signal
	// LimitHeap, if set, is told the size that the Go heap should keep within, and again when that changes.
	// The server then also starts a collection when the heap is near Go's soft memory limit.
	LimitHeap func(bytes int64)
	// FS, if set, holds standalone's log and table instead of the disk.
	FS vfs.FS
	// Wrap, if set, may put something between the roles and their log or table.
	Wrap func(*deploy.Deployment)
	// Querying, if set, is given the Querier through which the roles read.
	Querying func(*query.Querier)

	metrics      *prometheus.Registry
	certificates certificates
	storage      clusterStorage
	logSize      func(context.Context) (int64, error)
	url          string
	// topics is nil in standalone.
	topics *topicMonitor
	// disk and localTable are nil in a cluster.
	disk       *disk.Disk
	localTable *pebbletable.Table
	// openTSDBAddress is empty if that port is closed.
	openTSDBAddress string
	// serving is the roles, or nil while problem says why there are none.
	serving atomic.Pointer[roles]
	problem atomic.Pointer[error]
}

// Info describes a server that has started.
type Info struct {
	URL  string
	Ring *keys.Ring
	// Created says that this start made a standalone server's data.
	Created bool
	// OpenTSDB is the address of that port, if it is open.
	OpenTSDB string
}

// Run serves until ctx ends, then drains. It listens from the start, and answers 503 until it is ready.
func (s *Server) Run(ctx context.Context) (err error) {
	s.resolveMemory()
	if err := s.Validate(); err != nil {
		return err
	}
	s.metrics = s.newRegistry()
	s.setProblem(errors.New("starting"))

	open := s.openCluster
	if s.standalone() {
		unlock, err := lockDir(s.Dir)
		if err != nil {
			return err
		}
		defer unlock()
		s.disk = s.newDisk()
		defer s.disk.Close()
		open = s.openStandalone
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	if err := s.openCertificates(); err != nil {
		return err
	}
	go s.reloadWhenAsked(ctx)
	front, err := s.listen(fail)
	if err != nil {
		return err
	}
	defer front.Close()
	closeOpenTSDB, err := s.listenOpenTSDB(front)
	if err != nil {
		return err
	}
	defer func() {
		fail(nil) // so that it does not wait for its connections
		closeOpenTSDB(ctx)
	}()

	d := &deploy.Deployment{Logger: s.Logger, Deadline: s.Deadline}
	defer func() { err = errors.Join(err, s.closeStorage(ctx, d)) }()
	created, err := open(ctx, d)
	if err != nil {
		return firstCause(ctx, err)
	}
	if s.standalone() {
		if err := s.raiseFormat(ctx, d); err != nil {
			return firstCause(ctx, err)
		}
	}
	d.Encrypt(s.EncryptValues)
	if s.Wrap != nil {
		s.Wrap(d)
	}
	r := s.assemble(d)
	if !s.standalone() {
		s.monitorCluster(r)
	}
	r.start(ctx, fail)
	s.serving.Store(r)
	s.problem.Store(nil)
	if s.awaitReady(ctx, r) && s.Started != nil {
		s.Started(Info{URL: s.url, Ring: d.Ring, Created: created, OpenTSDB: s.openTSDBAddress})
	}

	<-ctx.Done()
	s.Logger.Info("draining")
	s.setProblem(errors.New("draining"))
	r.stop(context.WithoutCancel(ctx), func(ctx context.Context) { s.drain(ctx, front, closeOpenTSDB, r) })
	return firstCause(ctx, nil)
}

// raiseFormat takes a standalone server's directory to the latest format, which no other server can be reading.
func (s *Server) raiseFormat(ctx context.Context, d *deploy.Deployment) error {
	from := d.Format.Get()
	if from == format.Latest {
		return nil
	}
	if err := d.RecordFormat(ctx, format.Latest); err != nil {
		return err
	}
	d.Format.Raise(format.Latest)
	s.Logger.Info("the format is raised; earlier releases no longer start on this directory", "from", from, "to", format.Latest)
	return nil
}

// failure is a cause for ending Run other than being told to.
type failure struct{ error }

// firstCause returns what went wrong, or nil if the server was told to stop.
func firstCause(ctx context.Context, err error) error {
	var f failure
	switch {
	case errors.As(context.Cause(ctx), &f):
		return f.error
	case ctx.Err() != nil:
		return nil
	default:
		return err
	}
}

func (s *Server) setProblem(err error) { s.problem.Store(&err) }

func (s *Server) ready() error {
	if problem := s.problem.Load(); problem != nil {
		return *problem
	}
	return s.serving.Load().ready()
}

// awaitReady reports whether the roles became ready before ctx ended. Meanwhile it logs, now and then, why they are not.
func (s *Server) awaitReady(ctx context.Context, r *roles) bool {
	logAt := time.Now().Add(5 * time.Second)
	for {
		err := r.ready()
		if err == nil {
			s.Logger.Info("ready", "role", s.Role, "url", s.url)
			r.announce()
			return true
		}
		if time.Now().After(logAt) {
			s.Logger.Warn("not ready yet", "reason", err)
			logAt = time.Now().Add(time.Minute)
		}
		if !wait.Sleep(ctx, 2*time.Millisecond) {
			return false
		}
	}
}

// closeStorage closes as much of a deployment as was opened.
func (s *Server) closeStorage(ctx context.Context, d *deploy.Deployment) (err error) {
	if d.Table != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.Deadline)
		defer cancel()
		err = errors.Join(d.Table.Sync(ctx), d.Table.Close())
	}
	if d.Log != nil {
		err = errors.Join(err, d.Log.Close())
	}
	return err
}
