// Package fsck checks, while a deployment runs, that every cell of its table decodes and belongs to a listed series.
package fsck

import (
	"context"
	"fmt"

	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/cluster/service"
)

// Options is the body of POST /api/v0/fsck.
type Options struct {
	// Repair removes what cannot be read.
	Repair bool `json:"repair,omitempty"`
	// DeleteUnlisted lets a repair delete up to that many points of series that are not listed. They can be read
	// again once their series is written to, so it takes the number from an earlier run's summary to delete them.
	DeleteUnlisted int64 `json:"deleteUnlisted,omitempty"`
	// Reseal encrypts with the key in use what an older key, or with --encrypt-values none, has sealed.
	Reseal bool `json:"reseal,omitempty"`
}

// Event is a line of the reply. One of its parts is set.
type Event struct {
	Done  int `json:"done,omitempty"`
	Total int `json:"total,omitempty"`

	Problem  string `json:"problem,omitempty"`
	Repaired string `json:"repaired,omitempty"`

	Summary *Summary `json:"summary,omitempty"`
}

// Summary is the last line.
type Summary struct {
	Series   int64 `json:"series"`
	Cells    int64 `json:"cells"`
	Points   int64 `json:"points"`
	Problems int64 `json:"problems"`
	Repaired int64 `json:"repaired"`
	Resealed int64 `json:"resealed"`
	// UnlistedSeries have UnlistedPoints in all, and are not listed. Those that were deleted are not counted.
	UnlistedSeries int64 `json:"unlistedSeries"`
	UnlistedPoints int64 `json:"unlistedPoints"`
}

// Check is one run. Set its exported fields, and call Run.
type Check struct {
	*service.Roles
	Topic *control.Topic
	Options
	// EncryptValues says whether values in clear count as to be resealed.
	EncryptValues bool
	Report        func(Event) error

	ctx     context.Context
	summary Summary
	// namesLost says that a damaged name was found. Its points look unlisted, but a write would list them again.
	namesLost bool
}

// Run checks the control topic's copy, the names, then the values.
func (c *Check) Run(ctx context.Context) error {
	c.ctx = ctx
	steps := []func() error{c.checkControl, c.checkNames}
	for salt := range c.Layout.Salts {
		steps = append(steps, func() error { return c.checkValues(byte(salt)) })
	}
	for i, step := range steps {
		if err := step(); err != nil {
			return err
		} else if err := c.Report(Event{Done: i + 1, Total: len(steps)}); err != nil {
			return err
		}
	}
	if err := c.Table.Sync(ctx); err != nil {
		return err
	}
	return c.Report(Event{Summary: &c.summary})
}

// problem reports one. If asked to and able to, it first has repair make it good and say how.
func (c *Check) problem(repair func() (string, error), format string, args ...any) (err error) {
	event := Event{Problem: fmt.Sprintf(format, args...)}
	if c.summary.Problems++; c.Repair && repair != nil {
		if event.Repaired, err = repair(); err != nil {
			return err
		} else if event.Repaired != "" {
			c.summary.Repaired++
		}
	}
	return c.Report(event)
}
