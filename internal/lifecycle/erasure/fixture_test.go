package erasure

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/lifecycle/erasure/restores"
	"github.com/weftdb/weft/internal/lifecycle/lifecycletest"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

const app = lifecycletest.App

// fixture has an Eraser, and the Driver's stages to run by hand.
type fixture struct {
	*lifecycletest.Fixture
	t      *testing.T
	ledger *Ledger
	blocks *Blocks
	eraser *Eraser
	stages []stage
}

func newFixture(t *testing.T) *fixture {
	base := lifecycletest.New(t)
	ledger := ledgerOf(base, base.Topic)
	blocks := NewBlocks(base.Topic, ledger)
	base.Follow(base.Topic)

	frames := restores.New(restores.Parts{Table: base.Table, Logger: base.Logger, Deadline: base.Deadline, Now: base.Clock.Now})
	hider := NewHider(HiderParts{
		Topic: base.Topic, Ledger: ledger, Querier: base.Querier, Deletes: base.Deletes,
		Table: base.Table, Layout: base.Layout, Watch: base.Watch,
	})
	eraser := NewEraser(EraserParts{
		Topic: base.Topic, Ledger: ledger, Hider: hider, Frames: frames, Querier: base.Querier,
		Ring: base.Ring, Deadline: base.Deadline, Now: base.Clock.Now,
	})
	stages := newStages(Config{PurgeDeletesWithin: time.Hour}, DriverParts{
		Topic: base.Topic, Ledger: ledger, Blocks: blocks, Hider: hider, Frames: frames, Querier: base.Querier, Deletes: base.Deletes,
		Directory: base.Directory, Store: base.Store, Log: base.Log, Table: base.Table, Ring: base.Ring, Layout: base.Layout,
		Deadline: base.Deadline, Now: base.Clock.Now,
	})
	return &fixture{Fixture: base, t: t, ledger: ledger, blocks: blocks, eraser: eraser, stages: stages}
}

func ledgerOf(f *lifecycletest.Fixture, topic *control.Topic) *Ledger {
	return NewLedger(LedgerParts{Topic: topic, Ring: f.Ring, Origin: "here", Deadline: f.Deadline, Now: f.Clock.Now})
}

func (f *fixture) caller() *auth.Caller {
	return &auth.Caller{Grant: auth.Grant{ID: "token", App: app}, Ends: f.Ends()}
}

func (f *fixture) erase(request contract.ErasureRequest) receipt.Receipt {
	hidden, err := f.eraser.Erase(f.t.Context(), f.caller(), request)
	require.NoError(f.t, err)
	return hidden
}

// pass makes one pass over the erasures that are in a state.
func (f *fixture) pass(from receipt.State) error {
	for _, s := range f.stages {
		if s.from == from {
			return s.pass(f.t.Context(), f.ledger.Waiting(from))
		}
	}
	panic("no stage starts at " + from)
}

func (f *fixture) state(id string) receipt.State {
	e, _ := f.ledger.Get(id)
	return e.State
}

func (f *fixture) publish(c *proto.Control) { require.NoError(f.t, f.Topic.Publish(f.t.Context(), c)) }

// requested returns an erasure of all of time, as it is first entered.
func (f *fixture) requested(id string) Erasure {
	e := Erasure{App: app, Receipt: receipt.Receipt{ID: id}, parts: []part{{span: gts.AllTime()}}}
	e.Reach(receipt.Requested, f.Clock.Now())
	return e
}

func (f *fixture) enter(id string) {
	_, err := f.ledger.enter(f.t.Context(), f.requested(id))
	require.NoError(f.t, err)
}

func (f *fixture) chain() []receipt.Receipt {
	var chain []receipt.Receipt
	require.NoError(f.t, f.ledger.Chain(f.t.Context(), app, func(r *receipt.Receipt) error {
		chain = append(chain, *r)
		return nil
	}))
	return chain
}

func blockRecord(id, selector string, attributes bool) *proto.Control {
	all := gts.AllTime()
	return &proto.Control{Block: &proto.Block{
		ID: id, App: app, Selector: selector, LabelsOnly: new(!attributes), First: all.First, Last: all.Last,
	}}
}

func wholly(ids ...keys.ID) map[keys.ID][]gts.Span {
	deleted := map[keys.ID][]gts.Span{}
	for _, id := range ids {
		deleted[id] = append(deleted[id], gts.AllTime())
	}
	return deleted
}
