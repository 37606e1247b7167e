package backup

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// followInterval is how often Follow reads the table.
const followInterval = time.Minute

func lastRow() []byte { return []byte{keys.KindState, 'b'} }

// LastParts is what a Last works with.
type LastParts struct {
	Table  table.Table
	Logger *slog.Logger
	// Metrics may be nil.
	Metrics  prometheus.Registerer
	Deadline time.Duration
}

// Last is the table's record of the latest backup that any server sent to its end. It is safe for concurrent use.
type Last struct {
	parts LastParts
	known atomic.Pointer[proto.LastBackup]
}

// NewLast returns a Last.
func NewLast(p LastParts) *Last {
	l := &Last{parts: p}
	l.known.Store(&proto.LastBackup{})
	factory := promauto.With(p.Metrics)
	factory.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "weft_backup_last_timestamp_seconds",
		Help: "When the latest backup that was sent to its end began, or 0.",
	}, func() float64 { return float64(l.known.Load().Time) / 1000 })
	factory.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "weft_backup_last_gaps", Help: "Stretches of series that this backup left out, since they are damaged.",
	}, func() float64 { return float64(l.known.Load().Gaps) })
	return l
}

// Read returns the record, whose Time is 0 if there is none.
func (l *Last) Read(ctx context.Context) (*proto.LastBackup, error) {
	last := new(proto.LastBackup)
	scan := table.Scan{Family: table.Meta, Ranges: []table.Range{table.Row(lastRow())}}
	if err := table.Each(ctx, l.parts.Table, scan, func(c table.Cell) error { return state.Decode(c, last) }); err != nil {
		return nil, err
	}
	l.known.Store(last)
	return last, nil
}

// Follow keeps the metrics up with the backups of other servers and of earlier runs, until ctx ends.
func (l *Last) Follow(ctx context.Context) {
	for ctx.Err() == nil {
		reading, cancel := context.WithTimeout(ctx, l.parts.Deadline)
		if _, err := l.Read(reading); err != nil {
			l.parts.Logger.Debug("cannot read when the last backup was taken", "error", err)
		}
		cancel()
		wait.Sleep(ctx, followInterval)
	}
}

// Record notes a backup. It only logs a failure, which does the backup no harm.
func (l *Last) Record(ctx context.Context, last *proto.LastBackup) {
	ctx, cancel := context.WithTimeout(ctx, l.parts.Deadline)
	defer cancel()
	cell := table.Cell{Row: lastRow(), Version: keys.Version(last.Time), Value: state.Encode(last)}
	err := l.parts.Table.Put(ctx, table.Meta, []table.Cell{cell})
	if err == nil {
		err = l.parts.Table.Sync(ctx)
	}
	if err != nil {
		l.parts.Logger.Warn("cannot record that a backup was taken", "error", err)
	}
	if last.Gaps > 0 {
		l.parts.Logger.Error("a backup has left out damaged points; run weft fsck", "gaps", last.Gaps)
	}
	l.known.Store(last)
}
