package server

import (
	"context"

	"github.com/weftdb/weft/internal/lifecycle/admin"
	"github.com/weftdb/weft/internal/lifecycle/erasure"
	"github.com/weftdb/weft/internal/lifecycle/retention"
)

// followErasures returns what every server knows of erasures, from the control topic.
func (a *assembly) followErasures() (*erasure.Ledger, *erasure.Blocks) {
	ledger := erasure.NewLedger(a.topic)
	return ledger, erasure.NewBlocks(a.topic, ledger)
}

// addLifecycle serves erasures, retention rules and upkeep. Of the Stores, one is elected to see them through.
func (a *assembly) addLifecycle() {
	remote := a.remote()
	eraser := &erasure.Eraser{Roles: remote, Guard: a.guard, Ledger: a.ledger, Blocks: a.blocks}
	eraser.Mount(a.mux)
	keeper := retention.New(remote, a.guard)
	keeper.Mount(a.mux)
	upkeep := &admin.Admin{Roles: remote, Guard: a.guard, Ledger: a.ledger, Daemons: a.daemons, EncryptValues: a.server.EncryptValues}
	upkeep.Mount(a.mux)
	if a.localStore == nil {
		return
	}

	pacer := a.localStore.Pacer()
	driver := erasure.NewDriver(eraser, a.server.Erasure, pacer)
	retain := func(ctx context.Context) { keeper.Run(ctx, a.server.Retention, pacer) }
	a.roles.add(func(ctx context.Context) error {
		return a.topic.Lead(ctx, "upkeep", a.deployment.Watch.KeepRecord, a.topic.KeepCopy, driver.Run, retain)
	}, nil)
}
