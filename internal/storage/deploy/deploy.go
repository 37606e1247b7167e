// Package deploy ties a log, a table and a key ring into one deployment. It keeps their layout in the table,
// refuses parts that do not belong together, and notices when the log loses its tail.
package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/deletes"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Deployment is a log and a table that have been opened together. Only a server holds one, and gives each part what it uses.
type Deployment struct {
	Log    log.Log
	Table  table.Table
	Ring   *keys.Ring
	Layout keys.Layout
	// Format is the one that is written. Use sets it.
	Format *format.InUse
	// Origin tells deployments apart. A copy of one has the same, and weft recover does not change it.
	Origin string
	// Replicas is the recorded replication factor of a cluster's topics, or 0.
	Replicas int16
	// Watch is nil unless a server runs on the deployment.
	Watch  *Watch
	Logger *slog.Logger
	// Deadline is how long a request waits for the log, or for a daemon to catch up, before it gets 503.
	Deadline time.Duration
}

// Encrypt has d.Table encrypt the values of annotations, which are text that may name people, and with allValues the others too.
func (d *Deployment) Encrypt(allValues bool) {
	d.Table = table.WithEncryption(d.Table, d.Ring, func(row []byte) bool {
		id, _, _ := keys.ParseRow(row)
		return allValues || id.IsCompanion()
	})
}

// Deletes returns a publisher of deletes to its log.
func (d *Deployment) Deletes() *deletes.Publisher {
	return &deletes.Publisher{Log: d.Log, Ring: d.Ring, Layout: d.Layout, Logger: d.Logger, Deadline: d.Deadline}
}

// ErrNoLayout means that the table is new.
var ErrNoLayout = errors.New("the table records no layout; has weft init run?")

func layoutRow() []byte { return []byte{keys.KindState, 'l'} }

// Recorded returns the layout in the table, and refuses a key ring that the table was not made with.
func (d *Deployment) Recorded(ctx context.Context) (*proto.Layout, error) {
	var recorded *proto.Layout
	scan := table.Scan{Family: table.Meta, Ranges: []table.Range{table.Row(layoutRow())}}
	err := table.Each(ctx, d.Table, scan, func(c table.Cell) error {
		recorded = new(proto.Layout)
		return state.Decode(c, recorded)
	})
	switch {
	case err != nil:
		return nil, err
	case recorded == nil:
		return nil, fault.Unavailable.Errorf("%w", ErrNoLayout)
	case recorded.Format < int32(format.One) || recorded.Format > int32(format.Latest):
		return nil, fault.Mismatch.Errorf("the table has format %d, which this release cannot read", recorded.Format)
	case recorded.KeyFingerprint != d.Ring.Fingerprint():
		return nil, fault.Mismatch.Errorf("wrong key ring: the table was made with key ring %s, and this is %s; use the %s it was made with",
			recorded.KeyFingerprint, d.Ring.Fingerprint(), keys.RingFile)
	}
	return recorded, nil
}

// Record writes the layout, and sets d.Layout. Each one must have a higher revision than the last.
func (d *Deployment) Record(ctx context.Context, layout *proto.Layout) error {
	if err := d.put(ctx, layout); err != nil {
		return err
	}
	d.Use(layout)
	return nil
}

func (d *Deployment) put(ctx context.Context, layout *proto.Layout) error {
	cell := table.Cell{Row: layoutRow(), Version: keys.Version(layout.Revision + 1), Value: state.Encode(layout)}
	if err := d.Table.Put(ctx, table.Meta, []table.Cell{cell}); err != nil {
		return fmt.Errorf("cannot record the layout: %w", err)
	}
	if err := d.Table.Sync(ctx); err != nil {
		return fmt.Errorf("cannot record the layout: %w", err)
	}
	return nil
}

// RecordedFormat returns the format in the table's layout, which is the one that a server starts with.
func (d *Deployment) RecordedFormat(ctx context.Context) (format.Number, error) {
	layout, err := d.Recorded(ctx)
	if err != nil {
		return 0, err
	}
	return format.Number(layout.Format), nil
}

// RecordFormat raises the format in the table's layout to n, after which no release that cannot read it starts.
// It changes nothing in d, so it may be called while roles run.
func (d *Deployment) RecordFormat(ctx context.Context, n format.Number) error {
	layout, err := d.Recorded(ctx)
	if err != nil || layout.Format >= int32(n) {
		return err
	}
	layout.Format = int32(n)
	layout.Revision += 2 // so that a weft init which has read the same layout cannot put the old format back
	return d.put(ctx, layout)
}

// Use sets d.Layout, d.Format, d.Origin and d.Replicas.
func (d *Deployment) Use(layout *proto.Layout) {
	if d.Format == nil {
		d.Format = new(format.InUse)
	}
	d.Format.Raise(format.Number(layout.Format))
	d.Origin = cmp.Or(layout.GetOrigin(), layout.LogID)
	d.Replicas = layout.GetReplicas()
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
			return fault.Mismatch.Errorf("the log has been written to, but the table is new: " +
				"the table was lost, or the log belongs to another deployment")
		}
	}
	return d.Record(ctx, &proto.Layout{
		Format: int32(format.Latest), Partitions: d.Log.Partitions(), Salts: keys.MaxSalts, RowSpan: rowSpan.Microseconds(),
		LogID: d.Log.ID(), KeyFingerprint: d.Ring.Fingerprint(),
	})
}
