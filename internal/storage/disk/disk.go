// Package disk keeps a standalone server from running out of space altogether.
//
// It holds a reserve: files that take space and have no content. When the log or the table finds the disk full, one of
// them is removed and the write goes on. The disk counts as full, so that the server refuses clients' points, until the
// reserve is whole again. What is left of it lets the server start, flush, delete and compact, and so get its space back.
//
// Call Open before the log and the table are opened, give them FS, and keep Run going. Call Close once they are closed.
package disk

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
)

const (
	// The disk is looked at after each interval, and whenever another piece's worth has been written.
	idleInterval = 5 * time.Second
	fullInterval = 100 * time.Millisecond
	// restFactor is how many times as long as a look took it is until the next, since a large table has many files.
	restFactor = 20
)

// Parts is what a Disk works with.
type Parts struct {
	FS vfs.FS
	// LogDir and TableDir hold the data, and ReserveDir the reserve. All must be on one file system.
	LogDir, TableDir, ReserveDir string
	Logger                       *slog.Logger
	// Metrics may be nil.
	Metrics prometheus.Registerer
}

// Disk is safe for concurrent use.
type Disk struct {
	parts Parts
	// opened is for the goroutine that calls Open and Close.
	opened bool
	// written counts the bytes that went through FS.
	written atomic.Int64
	lookNow chan struct{}
	use     atomic.Pointer[Use]

	// full changes only under mu, and filled is notified when it becomes true.
	full   atomic.Bool
	filled wait.Signal

	mu      sync.Mutex // guards the fields below it
	reserve reserve
	// mostPieces is the most that the reserve has had since the disk was last not full.
	mostPieces int
}

// Use is what takes the space, in bytes. Total and Free are 0 if the file system does not tell them.
type Use struct {
	Log, Table, Reserve int64
	Total, Free         int64
}

// New returns a Disk, and touches no file.
func New(p Parts) *Disk {
	d := &Disk{parts: p, lookNow: make(chan struct{}, 1), reserve: reserve{fs: p.FS, dir: p.ReserveDir}}
	d.use.Store(&Use{})
	if p.Metrics != nil {
		d.register(p.Metrics)
	}
	return d
}

// Open takes over the reserve of an earlier run, and adds to it as far as there is space.
func (d *Disk) Open() {
	d.mu.Lock()
	d.reserve.adopt()
	d.mu.Unlock()
	d.opened = true
	d.look()
}

// Close gives the reserve the size for the data as it was left. Another program may fill the disk before the next start.
func (d *Disk) Close() {
	if d.opened {
		d.look()
	}
}

// Run keeps the reserve at its size, and notices when a full disk has space again, until ctx ends.
func (d *Disk) Run(ctx context.Context) {
	for {
		interval := idleInterval
		if d.full.Load() {
			interval = fullInterval
		}
		select {
		case <-d.lookNow:
		case <-time.After(interval):
		case <-ctx.Done():
			return
		}
		began := time.Now()
		measured := d.measure()
		took := time.Since(began)
		d.adjust(measured)
		wait.Sleep(ctx, min(restFactor*took, idleInterval))
	}
}

// Use returns the figures of the last look.
func (d *Disk) Use() Use { return *d.use.Load() }

// Room returns nil unless the disk is full.
func (d *Disk) Room() error {
	if !d.full.Load() {
		return nil
	}
	return fault.Unavailable.Errorf("the disk is full: no space left for writes, while reads, deletes and erasures go on; " +
		"delete some points, or free or add space")
}

// RoomToRewrite returns nil unless the disk is full and half of the reserve has been spent.
func (d *Disk) RoomToRewrite() error {
	if !d.full.Load() {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if 2*d.reserve.pieces > d.mostPieces {
		return nil
	}
	return fault.Unavailable.Errorf("the disk is full, and what is left of the reserve is kept for compactions")
}

// Problems names a full disk.
func (d *Disk) Problems() []error {
	if err := d.Room(); err != nil {
		return []error{err}
	}
	return nil
}

// AwaitFull returns nil once the disk is full, and an error if ctx ends first.
func (d *Disk) AwaitFull(ctx context.Context) error { return d.filled.Until(ctx, d.full.Load) }

// IsNoSpace reports whether an error says that the disk, or the user's quota on it, is used up.
func IsNoSpace(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

func (d *Disk) look() { d.adjust(d.measure()) }

func (d *Disk) lookSoon() {
	select {
	case d.lookNow <- struct{}{}:
	default:
	}
}

// measure returns what the log and the table take.
func (d *Disk) measure() Use {
	return Use{Log: d.bytesIn(d.parts.LogDir), Table: d.bytesIn(d.parts.TableDir)}
}

// bytesIn leaves out what it cannot see, such as a file that has just been removed.
func (d *Disk) bytesIn(dir string) (total int64) {
	fs := d.parts.FS
	names, _ := fs.List(dir)
	for _, name := range names {
		if info, err := fs.Stat(fs.PathJoin(dir, name)); err == nil {
			total += info.Size()
		}
	}
	return total
}

// adjust gives the reserve the size that the data calls for, and settles whether the disk is full.
func (d *Disk) adjust(use Use) {
	d.mu.Lock()
	defer d.mu.Unlock()
	use.Total, use.Free = d.reserve.space()
	use.Reserve = d.reserve.bytes()

	err := d.reserve.resize(reserveFor(use))
	if err == nil && d.full.Load() {
		err = d.reserve.probe()
	}
	if err != nil && !IsNoSpace(err) {
		d.parts.Logger.Warn("cannot keep a reserve of disk space", "error", err)
	}
	d.setFull(IsNoSpace(err))
	if !d.full.Load() || d.reserve.pieces > d.mostPieces {
		d.mostPieces = d.reserve.pieces
	}

	use.Total, use.Free = d.reserve.space()
	use.Reserve = d.reserve.bytes()
	d.use.Store(&use)
}

// spend notes that a write found no space, and frees a piece of the reserve unless only keep are left. It reports whether it did.
func (d *Disk) spend(keep int) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.setFull(true)
	return d.reserve.pieces > keep && d.reserve.shrink() == nil
}

// setFull logs a change. d.mu must be held.
func (d *Disk) setFull(full bool) {
	if d.full.Swap(full) == full {
		return
	}
	if !full {
		d.parts.Logger.Info("the disk has space again")
		return
	}
	d.parts.Logger.Error("the disk is full; writes are refused until it has space again")
	d.filled.Notify()
	d.lookSoon()
}

func (d *Disk) register(metrics prometheus.Registerer) {
	gauge := func(opts prometheus.GaugeOpts, value func(Use) int64) {
		metrics.MustRegister(prometheus.NewGaugeFunc(opts, func() float64 { return float64(value(d.Use())) }))
	}
	used := func(part string) prometheus.GaugeOpts {
		const help = "Bytes on disk of the log, the table and the reserve."
		return prometheus.GaugeOpts{Name: "weft_disk_used_bytes", Help: help, ConstLabels: prometheus.Labels{"part": part}}
	}
	gauge(used("log"), func(u Use) int64 { return u.Log })
	gauge(used("table"), func(u Use) int64 { return u.Table })
	gauge(used("reserve"), func(u Use) int64 { return u.Reserve })
	gauge(prometheus.GaugeOpts{Name: "weft_disk_size_bytes", Help: "Size of the file system that holds the data."},
		func(u Use) int64 { return u.Total })
	gauge(prometheus.GaugeOpts{Name: "weft_disk_free_bytes", Help: "Bytes free on that file system, beyond those due to the reserve."},
		Use.Room)
	gauge(prometheus.GaugeOpts{Name: "weft_disk_full", Help: "1 while writes are refused for lack of space, and 0 otherwise."},
		func(Use) int64 {
			if d.full.Load() {
				return 1
			}
			return 0
		})
}
