package server

import (
	"context"
	"time"

	"github.com/weftdb/weft/internal/access/audit"
	"github.com/weftdb/weft/internal/access/tokenlist"
	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/lifecycle/admin"
	"github.com/weftdb/weft/internal/lifecycle/backup"
	"github.com/weftdb/weft/internal/lifecycle/dating"
	"github.com/weftdb/weft/internal/lifecycle/erasure"
	"github.com/weftdb/weft/internal/lifecycle/erasure/restores"
	"github.com/weftdb/weft/internal/lifecycle/fsck"
	"github.com/weftdb/weft/internal/lifecycle/holds"
	"github.com/weftdb/weft/internal/lifecycle/redact"
	"github.com/weftdb/weft/internal/lifecycle/reseal"
	"github.com/weftdb/weft/internal/lifecycle/retention"
	"github.com/weftdb/weft/internal/lifecycle/rolling"
	"github.com/weftdb/weft/internal/lifecycle/upgrade"
	"github.com/weftdb/weft/internal/storage/table"
)

// followErasures returns what every server knows of erasures, from the control topic.
func (a *assembly) followErasures() (*erasure.Ledger, *erasure.Blocks) {
	d := a.deployment
	ledger := erasure.NewLedger(erasure.LedgerParts{
		Topic: a.topic, Ring: d.Ring, Format: d.Format, Origin: d.Origin, Deadline: d.Deadline, Now: time.Now,
	})
	return ledger, erasure.NewBlocks(a.topic, ledger)
}

// addLifecycle serves holds, erasures, retention rules and upkeep. Of the Stores, one is elected to see them through.
func (a *assembly) addLifecycle() {
	d := a.deployment
	a.holds = holds.New(holds.Parts{Topic: a.topic, Querier: a.querier, Table: d.Table, Ring: d.Ring, Logger: d.Logger, Now: time.Now})
	holds.Mount(a.mux, holds.EndpointParts{Guard: a.guard, Holds: a.holds, Trail: a.trail, Format: d.Format})

	hider := erasure.NewHider(erasure.HiderParts{
		Topic: a.topic, Ledger: a.ledger, Querier: a.querier, Deletes: a.deletes, Table: d.Table, Layout: d.Layout, Watch: d.Watch,
	})
	eraser := erasure.NewEraser(erasure.EraserParts{
		Topic: a.topic, Ledger: a.ledger, Hider: hider, Holds: a.holds, Frames: a.newRestoreFrames(), Querier: a.querier,
		Ring: d.Ring, Deadline: d.Deadline, Now: time.Now,
	})
	erasure.Mount(a.mux, erasure.EndpointParts{Guard: a.guard, Topic: a.topic, Ledger: a.ledger, Blocks: a.blocks, Eraser: eraser, Trail: a.trail})

	rules := retention.NewRules(a.topic)
	retention.Mount(a.mux, retention.EndpointParts{
		Guard: a.guard, Topic: a.topic, Rules: rules, Holds: a.holds, Trail: a.trail, Querier: a.querier, Layout: d.Layout, Now: time.Now,
	})

	lastBackup := backup.NewLast(backup.LastParts{Table: d.Table, Logger: d.Logger, Metrics: a.server.metrics, Deadline: d.Deadline})
	a.roles.addEndless(lastBackup.Follow, nil)
	a.addAdmin(lastBackup)
	a.addUpgrade()
	if a.localStore != nil {
		a.addLeader(hider, rules)
	}
}

func (a *assembly) addAdmin(lastBackup *backup.Last) {
	d := a.deployment
	admin.MountTokens(a.mux, admin.TokenParts{
		Guard: a.guard, Topic: a.topic, List: a.tokens, Trail: a.trail, Ring: d.Ring, Format: d.Format, Now: time.Now,
	})
	admin.MountAudit(a.mux, admin.AuditParts{Guard: a.guard, Trail: a.trail, Querier: a.querier, Format: d.Format, FlushAll: a.flushTrails})
	admin.MountStatus(a.mux, admin.StatusParts{
		Guard: a.guard, Ledger: a.ledger, Log: d.Log, Table: d.Table, LastBackup: lastBackup, Format: d.Format,
		Keys: a.keys, Ring: d.Ring, Partitions: d.Layout.Partitions, Replicas: a.replicas, LogSize: a.server.logSize,
		TurnedOff: a.limits.TurnedOff, Daemons: a.daemons,
	})
	admin.MountCompact(a.mux, admin.CompactParts{
		Guard: a.guard, Directory: a.directory, Store: a.store, Table: d.Table, Partitions: d.Layout.Partitions,
	})

	taker := backup.NewTaker(backup.TakerParts{
		Topic: a.topic, Querier: a.querier, Ring: d.Ring, Annexes: a.annexes(), IsBlocking: a.blocks.InForce,
		Format: d.Format, Origin: d.Origin, Now: time.Now,
	})
	admin.MountBackup(a.mux, a.guard, taker, lastBackup, a.trail)
	admin.MountLedger(a.mux, a.guard, taker)
	if a.server.LedgerFile != "" {
		keeper := backup.NewKeeper(taker, a.server.LedgerFile, d.Logger)
		a.roles.addEndless(keeper.Run, nil)
		a.roles.report(minor, keeper.Problems)
	}

	checker := fsck.New(fsck.Parts{
		Topic: a.topic, Querier: a.querier, Deletes: a.deletes, Directory: a.directory, Resealer: a.newResealer(nil),
		Log: d.Log, Table: d.Table, Ring: d.Ring, Layout: d.Layout, Deadline: d.Deadline,
	})
	admin.MountFsck(a.mux, a.guard, checker, d.Format)
}

// addUpgrade serves the endpoint that raises the format.
func (a *assembly) addUpgrade() {
	if a.peers == nil {
		upgrade.MountStandalone(a.mux, a.guard)
		return
	}
	d := a.deployment
	upgrader := upgrade.New(upgrade.Parts{
		Announcements: a.formats, Layout: d, Table: d.Table, Daemons: a.peers, Logger: d.Logger, Deadline: d.Deadline,
	})
	upgrade.Mount(a.mux, a.guard, upgrader)
	a.roles.addEndless(upgrader.Run, nil)
}

// addLeader has this Store stand for the work that one server does for the whole deployment.
func (a *assembly) addLeader(hider *erasure.Hider, rules *retention.Rules) {
	d := a.deployment
	pacer := a.localStore.Pacer()
	driver := erasure.NewDriver(a.server.Erasure, erasure.DriverParts{
		Topic: a.topic, Ledger: a.ledger, Blocks: a.blocks, Hider: hider, Holds: a.holds, Frames: a.newRestoreFrames(),
		Querier: a.querier, Deletes: a.deletes, Directory: a.directory, Store: a.store,
		Log: d.Log, Table: d.Table, Ring: d.Ring, Layout: d.Layout, SharedLogFiles: a.peers == nil,
		Pacer: pacer, Logger: d.Logger, Metrics: a.server.metrics, Deadline: d.Deadline, Now: time.Now,
	})
	enforcer := retention.NewEnforcer(a.server.Retention, retention.EnforcerParts{
		Rules: rules, Holds: a.holds, Topic: a.topic, Querier: a.querier, Deletes: a.deletes,
		Log: d.Log, Table: d.Table, Ring: d.Ring, Layout: d.Layout,
		Pacer: pacer, Logger: d.Logger, Metrics: a.server.metrics, Deadline: d.Deadline, Now: time.Now,
	})
	dater := &dating.Dater{
		Log: d.Log, Querier: a.querier, Ring: d.Ring, Layout: d.Layout, Format: d.Format, Pacer: pacer, Logger: d.Logger, Deadline: d.Deadline,
	}
	rewriteControl := func(ctx context.Context) error {
		return a.topic.Rewrite(ctx, erasure.Condense, a.blocks.Redact, a.guard.Redact)
	}
	redacting := redact.New(redact.Parts{Topic: a.topic, Format: d.Format, Rewrite: rewriteControl, Logger: d.Logger})
	resealing := reseal.NewDriver(a.server.Reseal, reseal.DriverParts{
		Topic: a.topic, Keys: a.keys, Ring: d.Ring, Cells: a.newResealer(pacer), Format: d.Format,
		EmptyLog: driver.EmptyLog, RewriteControl: rewriteControl, Logger: d.Logger, Now: time.Now,
	})
	a.roles.report(minor, enforcer.Problems)
	a.roles.report(minor, resealing.Problems)
	keepSnapshot := func(ctx context.Context) { a.topic.KeepSnapshot(ctx, d.Format, erasure.Condense) }
	duties := []func(context.Context){
		d.Watch.KeepRecord, a.topic.KeepCopy, keepSnapshot, driver.Run, enforcer.Run, dater.Run, a.trail.Expire, redacting.Run, resealing.Run,
	}
	if a.peers != nil {
		roller := &rolling.Roller{Log: d.Log, Ring: d.Ring, Logger: d.Logger, Interval: a.server.RollInterval, Deadline: d.Deadline}
		duties = append(duties, roller.Run)
	}
	a.roles.add(func(ctx context.Context) error { return a.topic.Lead(ctx, "upkeep", duties...) }, nil)
}

// newResealer takes a pacer, or nil.
func (a *assembly) newResealer(pacer *pace.Pacer) *reseal.Cells {
	d := a.deployment
	return &reseal.Cells{
		Table: d.Table, Ring: d.Ring, Layout: d.Layout, Store: a.store, EncryptValues: a.server.EncryptValues, Pacer: pacer, Deadline: d.Deadline,
		Others: []table.SealedRows{tokenlist.SealedRows(), holds.SealedRows(), audit.SealedRows()},
	}
}

// newRestorer returns what an Ingress restores backups with.
func (a *assembly) newRestorer() *backup.Restorer {
	return backup.NewRestorer(backup.RestorerParts{
		Topic: a.topic, Ledger: a.ledger, Frames: a.newRestoreFrames(), Ring: a.deployment.Ring, Annexes: a.annexes(),
		Querier: a.querier, Origin: a.deployment.Origin,
	})
}

// annexes returns what backups carry of the table beside series.
func (a *assembly) annexes() []backup.Annex { return []backup.Annex{a.tokens, a.holds, a.trail} }

// newRestoreFrames may be called for each part that needs them, since they hold no state.
func (a *assembly) newRestoreFrames() *restores.Frames {
	d := a.deployment
	return restores.New(restores.Parts{Table: d.Table, Logger: d.Logger, Deadline: d.Deadline, Now: time.Now})
}
