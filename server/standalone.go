package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/gofrs/flock"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log/locallog"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/pebbletable"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	standalonePartitions = 4
	defaultRowSpan       = 7 * 24 * time.Hour
)

// lockDir creates dir if need be, and keeps other processes out of it until unlock or this one's end.
func lockDir(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("--dir: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("--dir: %w", err)
	}
	if !locked {
		return nil, fmt.Errorf("another weft process is using %s; stop it, or choose another --dir", dir)
	}
	return func() { _ = lock.Unlock() }, nil
}

func (s *Server) files() vfs.FS {
	if s.FS == nil {
		return vfs.Default
	}
	return s.FS
}

func (s *Server) logDir() string   { return s.files().PathJoin(s.Dir, "log") }
func (s *Server) tableDir() string { return s.files().PathJoin(s.Dir, "table") }

func (s *Server) openLocalLog(d *deploy.Deployment, partitions int32) error {
	l, err := locallog.Open(locallog.Options{FS: s.disk.FS(), Dir: s.logDir(), Partitions: partitions})
	if errors.Is(err, fault.Corrupt) {
		return fmt.Errorf("%w; see \"The local log is damaged\" in docs/failures.md", err)
	}
	if err != nil {
		return err
	}
	d.Log = l
	s.logSize = l.Size
	return nil
}

func (s *Server) openLocalTable(d *deploy.Deployment, metrics *table.Metrics) error {
	t, err := pebbletable.Open(s.disk.FS(), s.tableDir(), metrics, s.Logger)
	if err != nil {
		return err
	}
	d.Table = t
	s.localTable = t
	return nil
}

// openLocalRing loads the key ring. It makes one only for a directory that holds no data.
func (s *Server) openLocalRing() (*keys.Ring, error) {
	ring, err := keys.LoadRing(s.Dir)
	if !errors.Is(err, fs.ErrNotExist) {
		return ring, err
	}
	if _, err := s.files().Stat(s.tableDir()); err == nil {
		return nil, fault.Mismatch.Errorf("%s holds data but no %s; put it back, as the data cannot be read without it", s.Dir, keys.RingFile)
	}
	ring = keys.NewRing()
	return ring, ring.Save(s.Dir)
}

// openStandalone opens the key ring, the log and the table, and reports whether it made the data anew.
func (s *Server) openStandalone(ctx context.Context, d *deploy.Deployment) (created bool, err error) {
	d.Ring, err = s.openLocalRing()
	if err != nil {
		return false, err
	}
	s.disk.Open()
	if err := s.openLocalLog(d, standalonePartitions); err != nil {
		return false, err
	}
	if err := s.openLocalTable(d, table.NewMetrics(s.metrics)); err != nil {
		return false, err
	}
	created = errors.Is(d.Load(ctx), deploy.ErrNoLayout)
	if err := d.Establish(ctx, defaultRowSpan); err != nil {
		return false, err
	}
	refilled, err := controlCopy(d).Refill(ctx)
	if err != nil {
		return false, err
	}
	if refilled > 0 {
		s.Logger.Warn("the control log had lost its last records, which were put back from the table", "records", refilled)
	}
	return created, d.WatchLog(ctx)
}

// controlCopy returns the table's copy of the control topic, for a deployment on which no server runs yet.
func controlCopy(d *deploy.Deployment) control.Copy {
	return control.Copy{Log: d.Log, Table: d.Table, Ring: d.Ring}
}
