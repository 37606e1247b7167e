package fsck

import (
	"context"
	"errors"
	"fmt"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/contract"
)

// run is what one call of Run was asked to do, and has found so far.
type run struct {
	// options.DeleteUnlisted goes down as points are deleted.
	options contract.FsckOptions
	report  func(contract.FsckEvent) error
	summary contract.FsckSummary
	// namesLost says that a damaged name was found. Its points look unlisted, but a write would list them again.
	namesLost bool
	suspects  suspects
}

// repair makes a problem good and says how, or returns "" if it has not.
type repair func() (how string, err error)

// problem reports one. If repairs were asked for it first calls fix, which is nil where there is none.
func (r *run) problem(what string, fix repair) error {
	r.summary.Problems++
	event := contract.FsckEvent{Problem: what}
	if r.options.Repair && fix != nil {
		how, err := fix()
		if err != nil {
			return err
		}
		event.Repaired = how
	}
	if event.Repaired != "" {
		r.summary.Repaired++
	}
	return r.report(event)
}

// eachCell is table.Each, but reports as a problem that the table's own files are damaged, which is for its own tools or a restore.
func (r *run) eachCell(ctx context.Context, t table.Table, scan table.Scan, visit func(*table.Cell) error) error {
	return r.scanned(scan.Ranges, table.Each(ctx, t, scan, func(cell table.Cell) error { return visit(&cell) }))
}

// scanned takes the outcome of a scan, and returns it unless it is such a problem.
func (r *run) scanned(ranges []table.Range, err error) error {
	if errors.Is(err, fault.Corrupt) {
		return r.problem(fmt.Sprintf("rows from %x on cannot be scanned: %v", ranges[0].Start, err), nil)
	}
	return err
}
