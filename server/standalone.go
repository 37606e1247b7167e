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
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("--dir: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("another weft process is using %s; stop it, or choose another --dir", dir)
	}
	return func() { _ = lock.Unlock() }, nil
}

func (s *Server) disk() vfs.FS {
	if s.FS == nil {
		return vfs.Default
	}
	return s.FS
}

func (s *Server) logDir() string   { return s.disk().PathJoin(s.Dir, "log") }
func (s *Server) tableDir() string { return s.disk().PathJoin(s.Dir, "table") }

func (s *Server) openLocalLog(d *deploy.Deployment, partitions int32) error {
	l, err := locallog.Open(locallog.Options{FS: s.disk(), Dir: s.logDir(), Partitions: partitions})
	if errors.Is(err, fault.Corrupt) {
		return fmt.Errorf("%w; see \"The local log is damaged\" in docs/failures.md", err)
	} else if err == nil {
		d.Log = l
	}
	return err
}

func (s *Server) openLocalTable(d *deploy.Deployment) error {
	t, err := pebbletable.Open(s.disk(), s.tableDir(), table.NewMetrics(d.Metrics), s.Logger)
	if err == nil {
		d.Table = t
	}
	return err
}

func (s *Server) openStandalone(ctx context.Context, d *deploy.Deployment) (created bool, err error) {
	if d.Ring, err = keys.LoadRing(s.Dir); errors.Is(err, fs.ErrNotExist) {
		if _, err := s.disk().Stat(s.tableDir()); err == nil {
			return false, fault.Mismatch.Errorf("%s holds data but no %s; put it back, as the data cannot be read without it", s.Dir, keys.RingFile)
		}
		d.Ring = keys.NewRing()
		err = d.Ring.Save(s.Dir)
	}
	if err != nil {
		return false, err
	} else if err := s.openLocalLog(d, standalonePartitions); err != nil {
		return false, err
	} else if err := s.openLocalTable(d); err != nil {
		return false, err
	}
	created = errors.Is(d.Load(ctx), deploy.ErrNoLayout)
	if err := d.Establish(ctx, defaultRowSpan); err != nil {
		return false, err
	}
	refilled, err := control.Refill(ctx, d)
	if err != nil {
		return false, err
	}
	if refilled > 0 {
		s.Logger.Warn("the control log had lost its last records, which were put back from the table", "records", refilled)
	}
	return created, d.WatchLog(ctx)
}
