// Package deploy ties a log, a table and a key ring into one deployment, and keeps Weft's own
// state in that table: the layout, and how far each partition has been written.
package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/meter"
	"github.com/weftdb/weft/internal/storage/deletes"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Deployment is what every role works on.
type Deployment struct {
	Log    log.Log
	Table  table.Table
	Ring   *keys.Ring
	Layout keys.Layout
	// Origin tells deployments apart. A copy of one has the same, and weft recover does not change it.
	Origin string
	// Watch is nil unless a server runs on the deployment.
	Watch  *Watch
	Logger *slog.Logger
	// Metrics may be nil.
	Metrics prometheus.Registerer
	// Deadline is how long a request waits for the log, or for a daemon to catch up, before it gets 503.
	Deadline time.Duration
	// Written and Read are the points that this server acknowledges, and reads for clients.
	Written, Read meter.Meter
}

// Within returns a context that ends at the deadline.
func (d *Deployment) Within(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, d.Deadline)
}

// Deletes returns a publisher of deletes to its log.
func (d *Deployment) Deletes() *deletes.Publisher {
	return &deletes.Publisher{Log: d.Log, Ring: d.Ring, Layout: d.Layout, Logger: d.Logger, Deadline: d.Deadline}
}

// layoutFormat is the version of the table's format as a whole.
const layoutFormat = 1

// ErrNoLayout means that the table is new.
var ErrNoLayout = errors.New("the table records no layout; has weft init run?")

func layoutRow() []byte { return []byte{keys.KindState, 'l'} }

// Recorded returns the layout in the table, and refuses a key ring that the table was not made with.
func (d *Deployment) Recorded(ctx context.Context) (recorded *proto.Layout, err error) {
	err = table.Each(ctx, d.Table, table.Scan{Family: table.Meta, Ranges: []table.Range{table.Row(layoutRow())}}, func(c table.Cell) error {
		recorded = new(proto.Layout)
		return state.Decode(c, recorded)
	})
	switch {
	case err != nil:
		return nil, err
	case recorded == nil:
		return nil, fault.Unavailable.Errorf("%w", ErrNoLayout)
	case recorded.Format != layoutFormat:
		return nil, fault.Mismatch.Errorf("the table has format %d, which this release cannot read", recorded.Format)
	case recorded.KeyFingerprint != d.Ring.Fingerprint():
		return nil, fault.Mismatch.Errorf("wrong key ring: the table was made with key ring %s, and this is %s; use the %s it was made with",
			recorded.KeyFingerprint, d.Ring.Fingerprint(), keys.RingFile)
	}
	return recorded, nil
}

// Record writes the layout, and sets d.Layout. Each one must have a higher revision than the last.
func (d *Deployment) Record(ctx context.Context, layout *proto.Layout) error {
	err := d.Table.Put(ctx, table.Meta, []table.Cell{{Row: layoutRow(), Version: keys.Version(layout.Revision + 1), Value: state.Encode(layout)}})
	if err == nil {
		err = d.Table.Sync(ctx)
	}
	if err != nil {
		return fmt.Errorf("cannot record the layout: %w", err)
	}
	d.Use(layout)
	return nil
}

// Use sets d.Layout and d.Origin.
func (d *Deployment) Use(layout *proto.Layout) {
	d.Origin = cmp.Or(layout.GetOrigin(), layout.LogID)
	d.Layout = keys.Layout{Partitions: layout.Partitions, Salts: layout.Salts, RowSpan: layout.RowSpan, Epoch: layout.Epoch}
}

// Load sets d.Layout from the table, and refuses a log or a key ring that the table was not made with.
func (d *Deployment) Load(ctx context.Context) error {
	recorded, err := d.Recorded(ctx)
	switch {
	case err != nil:
		return err
	case recorded.Rebuilding:
		return fault.Mismatch.Errorf("weft recover or weft repartition was cut off; run weft recover")
	case recorded.LogID != d.Log.ID():
		return fault.Mismatch.Errorf("wrong log: the table was made with log %s, and this is %s; if it was lost, run weft recover",
			recorded.LogID, d.Log.ID())
	case recorded.Partitions != d.Log.Partitions():
		return fault.Mismatch.Errorf("the table was made for %d partitions, and the log has %d", recorded.Partitions, d.Log.Partitions())
	}
	d.Use(recorded)
	return nil
}

// Establish is Load, but first records a layout with rows of that span if the table has none.
func (d *Deployment) Establish(ctx context.Context, rowSpan time.Duration) error {
	if err := d.Load(ctx); !errors.Is(err, ErrNoLayout) {
		return err
	}
	ends, err := d.Log.Ends(ctx)
	if err != nil {
		return err
	}
	for _, end := range slices.Concat(ends[:]...) {
		if end > 0 {
			return fault.Mismatch.Errorf("the log has been written to, but the table is new: the table was lost, or the log belongs to another deployment")
		}
	}
	return d.Record(ctx, &proto.Layout{
		Format: layoutFormat, Partitions: d.Log.Partitions(), Salts: keys.MaxSalts, RowSpan: rowSpan.Microseconds(),
		LogID: d.Log.ID(), KeyFingerprint: d.Ring.Fingerprint(),
	})
}
