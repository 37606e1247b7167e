// Package upgrade raises the format of a cluster while its daemons run.
//
// Once no daemon is left that cannot read the new format, it is recorded in the table's layout. That is the point of no return:
// earlier releases no longer start, and a daemon that starts writes the new format. Those that run are then told through the
// control topic. Until they hear they write the old one, which all read too.
//
// An old daemon that was thought to be gone, and comes back, stops at that record of the control topic, and so serves no request.
// The others do not call it, and a cell among the checkpoints keeps it from consuming a data partition.
package upgrade

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/contract"
)

const (
	// layoutInterval is how often a daemon that writes an earlier format looks whether the table records a later one.
	layoutInterval = 5 * time.Second
	// checkPatience bounds the look at the daemons, which reads the whole presence topic.
	checkPatience = 30 * time.Second
)

// Layout is the table's record of the format.
type Layout interface {
	RecordedFormat(context.Context) (format.Number, error)
	RecordFormat(context.Context, format.Number) error
}

// Daemons names the daemons that cannot read a format.
type Daemons interface {
	// Behind names those that are up.
	Behind(context.Context, format.Number) ([]string, error)
	// Unaccounted names those that are not known to have stopped.
	Unaccounted(context.Context, format.Number) ([]string, error)
}

// Parts is what an Upgrader works with.
type Parts struct {
	Announcements *Announcements
	Layout        Layout
	Table         table.Table
	Daemons       Daemons
	Logger        *slog.Logger
	// Deadline bounds each wait for the table.
	Deadline time.Duration
}

// Upgrader raises the format. Every daemon may have one, and several may work at once. It is safe for concurrent use.
type Upgrader struct {
	announcements *Announcements
	layout        Layout
	table         table.Table
	daemons       Daemons
	logger        *slog.Logger
	deadline      time.Duration
}

// New returns an Upgrader.
func New(p Parts) *Upgrader {
	return &Upgrader{
		announcements: p.Announcements, layout: p.Layout, table: p.Table, daemons: p.Daemons, logger: p.Logger, deadline: p.Deadline,
	}
}

// Raise has the cluster write the latest format. It fails with fault.Conflict, and changes nothing, while a daemon may be
// running that cannot read it. It is safe to call again, and then finishes what was cut off.
func (u *Upgrader) Raise(ctx context.Context, request contract.UpgradeRequest) (contract.Upgraded, error) {
	from := u.announcements.inUse.Get()
	recorded, err := u.recorded(ctx)
	if err != nil {
		return contract.Upgraded{}, err
	}
	if recorded < format.Latest {
		if err := u.checkDaemons(ctx, request.SilentAreGone); err != nil {
			return contract.Upgraded{}, err
		}
	}
	// A client that hangs up must not leave it half done.
	if err := u.commit(context.WithoutCancel(ctx), format.Latest); err != nil {
		return contract.Upgraded{}, fault.Unavailable.Errorf("the upgrade may be half done, which does no harm; run it again: %w", err)
	}
	return contract.Upgraded{From: int32(from), Format: int32(format.Latest)}, nil
}

// Run finishes an upgrade that was cut off once the table had recorded it. It returns when ctx ends or the latest format is written.
func (u *Upgrader) Run(ctx context.Context) {
	for u.announcements.inUse.Get() < format.Latest && wait.Sleep(ctx, layoutInterval) {
		recorded, err := u.recorded(ctx)
		if err == nil && recorded > u.announcements.inUse.Get() {
			err = u.commit(ctx, recorded)
		}
		if err != nil {
			u.logger.Debug("cannot follow the format that the table records", "error", err)
		}
	}
}

func (u *Upgrader) recorded(ctx context.Context) (format.Number, error) {
	ctx, cancel := context.WithTimeout(ctx, u.deadline)
	defer cancel()
	recorded, err := u.layout.RecordedFormat(ctx)
	if err != nil {
		return 0, fmt.Errorf("reading the table's format: %w", err)
	}
	return recorded, nil
}

// checkDaemons fails with fault.Conflict if a daemon may be running that cannot read the latest format.
func (u *Upgrader) checkDaemons(ctx context.Context, silentAreGone bool) error {
	ctx, cancel := context.WithTimeout(ctx, checkPatience)
	defer cancel()
	behind, err := u.daemons.Behind(ctx, format.Latest)
	if err != nil {
		return err
	}
	if len(behind) > 0 {
		return fault.Conflict.Errorf("the format is not raised, since these cannot read format %d: %s; replace or stop them first",
			format.Latest, strings.Join(behind, ", "))
	}
	if silentAreGone {
		return nil
	}

	silent, err := u.daemons.Unaccounted(ctx, format.Latest)
	if err != nil {
		return err
	}
	if len(silent) > 0 {
		return fault.Conflict.Errorf("the format is not raised, since these cannot read format %d, and fell silent without saying that "+
			`they stop: %s; make sure that they are not just frozen or cut off, then confirm with "silentAreGone": true, `+
			"or weft upgrade --silent-are-gone", format.Latest, strings.Join(silent, ", "))
	}
	return nil
}

// commit takes those steps to a format that have not been taken. The layout is first, since a daemon that starts goes by it.
func (u *Upgrader) commit(ctx context.Context, n format.Number) error {
	if err := u.record(ctx, n); err != nil {
		return err
	}
	return u.announcements.publish(ctx, n)
}

func (u *Upgrader) record(ctx context.Context, n format.Number) error {
	ctx, cancel := context.WithTimeout(ctx, u.deadline)
	defer cancel()
	if err := u.layout.RecordFormat(ctx, n); err != nil {
		return err
	}
	if err := state.LockOutFormatOne(ctx, u.table); err != nil {
		return fmt.Errorf("locking old daemons out: %w", err)
	}
	return u.table.Sync(ctx)
}
