package pebbletable

import (
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// patientFS waits for space when the disk is full. Pebble takes a failed write to its manifest as fatal.
// A failed fsync is not repeated, as nobody knows what it left.
type patientFS struct {
	vfs.FS
	logger  *slog.Logger
	waiting atomic.Int32
}

func (p *patientFS) persist(do func() error) error {
	err := do()
	if errors.Is(err, syscall.ENOSPC) {
		p.logger.Error("the disk is full; the table waits for space")
		p.waiting.Add(1)
		defer p.waiting.Add(-1)
	}
	for ; errors.Is(err, syscall.ENOSPC); err = do() {
		time.Sleep(100 * time.Millisecond)
	}
	return err
}

func (p *patientFS) Create(name string, category vfs.DiskWriteCategory) (file vfs.File, err error) {
	// A marker names the manifest in use. Pebble does not sync the manifest's entry in the directory before it makes
	// the marker's, and a file system that does not keep them in order could be left with the marker alone.
	if strings.HasPrefix(p.PathBase(name), "marker.") {
		dir, err := p.OpenDir(p.PathDir(name))
		if err == nil {
			err = errors.Join(dir.Sync(), dir.Close())
		}
		if err != nil {
			return nil, err
		}
	}
	if err := p.persist(func() error { file, err = p.FS.Create(name, category); return err }); err != nil {
		return nil, err
	}
	return patientFile{file, p}, nil
}

func (p *patientFS) Rename(from, to string) error {
	return p.persist(func() error { return p.FS.Rename(from, to) })
}

func (p *patientFS) Unwrap() vfs.FS { return p.FS }

type patientFile struct {
	vfs.File
	fs *patientFS
}

func (f patientFile) Write(b []byte) (written int, err error) {
	err = f.fs.persist(func() error {
		n, err := f.File.Write(b[written:])
		written += n
		return err
	})
	return written, err
}
