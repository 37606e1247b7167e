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

	"github.com/weftdb/weft/pkg/deploy"
	"github.com/weftdb/weft/pkg/fault"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/log/locallog"
	"github.com/weftdb/weft/pkg/table"
	"github.com/weftdb/weft/pkg/table/pebbletable"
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

func (s *Server) openStandalone(ctx context.Context, d *deploy.Deployment) (created bool, err error) {
	disk := s.FS
	if disk == nil {
		disk = vfs.Default
	}
	logDir, tableDir := disk.PathJoin(s.Dir, "log"), disk.PathJoin(s.Dir, "table")
	if d.Ring, err = keys.LoadRing(s.Dir); errors.Is(err, fs.ErrNotExist) {
		if _, err := disk.Stat(tableDir); err == nil {
			return false, fault.Mismatch.Errorf("%s holds data but no %s; put it back, as the data cannot be read without it", s.Dir, keys.RingFile)
		}
		d.Ring = keys.NewRing()
		err = d.Ring.Save(s.Dir)
	}
	if err != nil {
		return false, err
	}

	l, err := locallog.Open(locallog.Options{FS: disk, Dir: logDir, Partitions: standalonePartitions})
	if err != nil {
		return false, err
	}
	d.Log = l
	t, err := pebbletable.Open(disk, tableDir, table.NewMetrics(s.metrics), s.Logger)
	if err != nil {
		return false, err
	}
	d.Table = t
	created = errors.Is(d.Load(ctx), deploy.ErrNoLayout)
	return created, d.Establish(ctx, defaultRowSpan)
}
