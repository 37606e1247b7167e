// Package fsck checks, while a deployment runs, that every cell of its table decodes, belongs to a listed series and can be found by its time.
// It scans the cells themselves, and asks the Querier only what is listed and what a read would show.
package fsck

import (
	"context"
	"errors"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/lifecycle/reseal"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/deletes"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/keys"
)

// Parts is what a Checker works with.
type Parts struct {
	Topic     *control.Topic
	Querier   *query.Querier
	Deletes   *deletes.Publisher
	Directory service.Directory
	Resealer  *reseal.Cells
	Log       log.Log
	Table     table.Table
	Ring      *keys.Ring
	Layout    keys.Layout
	Deadline  time.Duration
}

// Checker is safe for concurrent use.
type Checker struct {
	topic    *control.Topic
	table    table.Table
	resealer *reseal.Cells
	salts    int
	names    *nameChecker
	values   *valueChecker
	listing  *listingChecker
	postings *postingChecker
}

// New returns a Checker.
func New(p Parts) *Checker {
	return &Checker{
		topic:    p.Topic,
		table:    p.Table,
		resealer: p.Resealer,
		salts:    int(p.Layout.Salts),
		names:    &nameChecker{table: p.Table, ring: p.Ring, layout: p.Layout, log: p.Log, querier: p.Querier, deadline: p.Deadline},
		values:   &valueChecker{table: p.Table, ring: p.Ring, layout: p.Layout},
		listing:  &listingChecker{log: p.Log, querier: p.Querier, deletes: p.Deletes},
		postings: &postingChecker{
			log: p.Log, table: p.Table, ring: p.Ring, layout: p.Layout, querier: p.Querier, directory: p.Directory, deadline: p.Deadline,
		},
	}
}

// Run checks the control topic's copy, the names, then the values with their postings. It gives report each problem, the end of each step,
// and last the summary. A problem is no error.
func (c *Checker) Run(ctx context.Context, options contract.FsckOptions, report func(contract.FsckEvent) error) error {
	r := &run{options: options, report: report}
	steps := []func() error{
		func() error { return c.checkControl(ctx, r) },
		func() error { return c.reseal(ctx, r) },
		func() error { return c.names.check(ctx, r) },
	}
	for salt := range c.salts {
		steps = append(steps, func() error { return c.checkSalt(ctx, r, byte(salt)) })
	}
	steps = append(steps, func() error { return c.postings.confirm(ctx, r) })
	for i, step := range steps {
		if err := step(); err != nil {
			return err
		}
		if err := report(contract.FsckEvent{Done: i + 1, Total: len(steps)}); err != nil {
			return err
		}
	}
	// The summary says that the repairs are made, so they must be durable first.
	if err := c.table.Sync(ctx); err != nil {
		return err
	}
	return report(contract.FsckEvent{Summary: &r.summary})
}

func (c *Checker) checkControl(ctx context.Context, r *run) error {
	damage := c.topic.CheckCopy(ctx)
	if !errors.Is(damage, fault.Corrupt) {
		return damage
	}
	return r.problem(damage.Error(), func() (string, error) {
		if err := c.topic.CopyAgain(ctx); err != nil {
			return "", err
		}
		if c.topic.CheckCopy(ctx) != nil { // as when it is the topic that lacks records
			return "", nil
		}
		return "copied again from the topic", nil
	})
}

// reseal encrypts cells again, if that was asked for.
func (c *Checker) reseal(ctx context.Context, r *run) (err error) {
	if !r.options.Reseal {
		return nil
	}
	r.summary.Resealed, err = c.resealer.Reseal(ctx)
	if errors.Is(err, fault.Corrupt) {
		return r.problem(err.Error(), nil)
	}
	return err
}

// checkSalt checks the values under one salt, and that their series are listed and posted.
func (c *Checker) checkSalt(ctx context.Context, r *run, salt byte) error {
	readable, err := c.values.check(ctx, r, salt)
	if err != nil {
		return err
	}
	if r.namesLost {
		return nil
	}
	if err := c.listing.check(ctx, r, readable); err != nil {
		return err
	}
	return c.postings.look(ctx, r, salt, readable)
}
