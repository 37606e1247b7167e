package pebbletable

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
)

const (
	// scrubInterval is how often every file's checksums are verified, beside once after the start.
	scrubInterval = 24 * time.Hour
	// recheckInterval is how often the damaged files are looked at again, to see whether they were put back.
	recheckInterval = time.Second
	// restFactor is how many times as long as a file took it is until the next.
	restFactor = 20
)

// damage is the names of the files that were found damaged. It is safe for concurrent use.
type damage struct {
	logger *slog.Logger
	mu     sync.Mutex
	files  map[string]bool
}

func (d *damage) add(name string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.files[name] {
		d.logger.Error("a file of the table is damaged", "file", name)
	}
	d.files[name] = true
}

func (d *damage) remove(name string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.files, name)
}

func (d *damage) names() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Sorted(maps.Keys(d.files))
}

// Problems names the files that a read, a compaction or a scrub has found damaged, until they are whole again or no longer used.
func (t *Table) Problems() []error {
	var problems []error
	for _, name := range t.damage.names() {
		const damaged = `the table's file %s is damaged; see "A file of the table is damaged" in docs/status.md`
		problems = append(problems, fault.Corrupt.Errorf(damaged, name))
	}
	return problems
}

// keepScrubbing runs until ctx ends, so that damage is known before a read needs the file.
func (t *Table) keepScrubbing(ctx context.Context) {
	for wait.Sleep(ctx, recheckInterval) {
		t.scrub(ctx, t.liveFiles())
		wait.Sleep(ctx, scrubInterval)
	}
}

// keepRechecking runs until ctx ends.
func (t *Table) keepRechecking(ctx context.Context) {
	for wait.Sleep(ctx, recheckInterval) {
		t.scrub(ctx, t.damage.names())
	}
}

// scrub verifies some files, and notes which of them are damaged and which are not.
func (t *Table) scrub(ctx context.Context, names []string) {
	for _, name := range names {
		began := time.Now()
		err := t.verify(ctx, name)
		switch {
		case err == nil || !slices.Contains(t.liveFiles(), name):
			t.damage.remove(name)
		case pebble.IsCorruptionError(err) || errors.Is(err, fs.ErrNotExist):
			t.damage.add(name)
		default:
			t.damage.logger.Warn("cannot verify a file of the table", "file", name, "error", err)
		}
		if !wait.Sleep(ctx, restFactor*time.Since(began)) {
			return
		}
	}
}

// verify reads a file from the disk, past the cache, and checks every block's checksum.
func (t *Table) verify(ctx context.Context, name string) error {
	file, err := t.fs.Open(t.fs.PathJoin(t.dir, name))
	if err != nil {
		return err
	}
	readable, err := sstable.NewSimpleReadable(file)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	reader, err := sstable.NewReader(ctx, readable, t.readerOptions)
	if err != nil {
		return errors.Join(err, readable.Close())
	}
	return errors.Join(reader.ValidateBlockChecksums(), reader.Close())
}

// files returns those that hold the table's cells now.
func (t *Table) files() []pebble.SSTableInfo {
	levels, _ := t.db.SSTables() // without options it reads nothing, and cannot fail
	return slices.Concat(levels...)
}

// liveFiles returns the names of files.
func (t *Table) liveFiles() []string {
	var names []string
	for _, file := range t.files() {
		names = append(names, file.BackingSSTNum.String()+".sst")
	}
	return names
}
