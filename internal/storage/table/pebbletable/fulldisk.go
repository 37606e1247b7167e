package pebbletable

import (
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/weftdb/weft/internal/storage/disk"
)

const (
	// spaceInterval is how often a write is tried again while the disk is full.
	spaceInterval = 100 * time.Millisecond
	// compactionPause is how long a compaction waits after one that failed.
	compactionPause = 500 * time.Millisecond
)

// waitingFS waits for space when the disk is full. Pebble takes a failed write to its manifest as fatal.
// A failed fsync is not repeated, as nobody knows what it left. A compaction does not wait but fails, and so frees what it has written.
type waitingFS struct {
	vfs.FS
	logger *slog.Logger
	// waiting counts the calls that wait for space.
	waiting atomic.Int32
	// compactionFailed says that the last compaction failed.
	compactionFailed atomic.Bool
}

// untilSpace repeats do for as long as it fails because the disk is full.
func (w *waitingFS) untilSpace(do func() error) error {
	err := do()
	if !disk.IsNoSpace(err) {
		return err
	}
	w.logger.Error("the disk is full; the table waits for space")
	w.waiting.Add(1)
	defer w.waiting.Add(-1)
	for disk.IsNoSpace(err) {
		time.Sleep(spaceInterval)
		err = do()
	}
	return err
}

func (w *waitingFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if category == disk.Compaction {
		return w.createForCompaction(name)
	}
	// A marker names the manifest in use. Pebble does not sync the manifest's entry in the directory before it makes
	// the marker's, and a file system that does not keep them in order could be left with the marker alone.
	if strings.HasPrefix(w.PathBase(name), "marker.") {
		if err := w.syncDir(w.PathDir(name)); err != nil {
			return nil, err
		}
	}
	var file vfs.File
	err := w.untilSpace(func() (err error) {
		file, err = w.FS.Create(name, category)
		return err
	})
	if err != nil {
		return nil, err
	}
	return waitingFile{File: file, fs: w}, nil
}

func (w *waitingFS) createForCompaction(name string) (vfs.File, error) {
	if w.compactionFailed.Load() { // Pebble may try the same again at once
		time.Sleep(compactionPause)
	}
	file, err := w.FS.Create(name, disk.Compaction)
	if err != nil {
		return nil, err
	}
	return compactionFile{File: file, fs: w.FS, name: name}, nil
}

func (w *waitingFS) syncDir(name string) error {
	dir, err := w.OpenDir(name)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func (w *waitingFS) Rename(from, to string) error {
	return w.untilSpace(func() error { return w.FS.Rename(from, to) })
}

func (w *waitingFS) Unwrap() vfs.FS { return w.FS }

// compactionFile removes itself when it fills the disk. Pebble would do so only after any write to the manifest that is under way,
// which may be waiting for that very space.
type compactionFile struct {
	vfs.File
	fs   vfs.FS
	name string
}

func (f compactionFile) Write(b []byte) (int, error) {
	n, err := f.File.Write(b)
	if disk.IsNoSpace(err) {
		_ = f.fs.Remove(f.name) // Pebble tries too
	}
	return n, err
}

type waitingFile struct {
	vfs.File
	fs *waitingFS
}

func (f waitingFile) Write(b []byte) (written int, err error) {
	err = f.fs.untilSpace(func() error {
		n, err := f.File.Write(b[written:])
		written += n
		return err
	})
	return written, err
}
