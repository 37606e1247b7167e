package retention

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/labelsets"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/periods"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// stepSets is how many label sets a pruner reads at a time.
const stepSets = 512

// pruner removes the postings of periods in which a label set has no point left. It goes by the points, since the classes of one
// set may follow different rules, or none.
//
// It takes only postings from a stage that has settled, whose points are all stored and so can be seen. A later announcement for
// the period has the set posted again at a higher version, which the removal does not touch.
type pruner struct {
	log     log.Log
	table   table.Table
	ring    *keys.Ring
	layout  keys.Layout
	querier *query.Querier
	pacer   *pace.Pacer
}

// prune removes those postings of some label sets whose periods end within a span. That must lie before
// periods.RemovableBefore(settled.ended).
func (p *pruner) prune(ctx context.Context, labelsIDs map[uint64]bool, span gts.Span, settled *stage) error {
	if len(labelsIDs) == 0 || span.Empty() {
		return nil
	}
	upTo, err := p.settledVersions(ctx, settled)
	if err != nil {
		return err
	}
	isDue := func(posting periods.Posting, version keys.Version) bool {
		partition := p.layout.Partition(keys.ID{Labels: posting.LabelsID})
		return labelsIDs[posting.LabelsID] && span.Contains(posting.Period.Span().Last) && version <= upTo[partition]
	}
	salts := map[byte]bool{}
	for labelsID := range labelsIDs {
		salts[p.layout.Salt(keys.ID{Labels: labelsID})] = true
	}
	for salt := range salts {
		if err := p.pruneSalt(ctx, salt, span, isDue); err != nil {
			return err
		}
	}
	return nil
}

// settledVersions returns, for each partition, the highest version of a stage. It is 0 where the rows of names may still lack
// a series that was announced by then.
func (p *pruner) settledVersions(ctx context.Context, settled *stage) ([]keys.Version, error) {
	checkpoints, err := state.LoadCheckpoints(ctx, p.table, p.layout)
	if err != nil {
		return nil, fmt.Errorf("reading the checkpoints: %w", err)
	}
	versions := make([]keys.Version, len(settled.ends))
	for partition, end := range settled.ends {
		if c := checkpoints[partition][state.Directory]; max(c.Offset, c.Written) >= end {
			versions[partition] = p.layout.Delta(end - 1)
		}
	}
	return versions, nil
}

func (p *pruner) pruneSalt(ctx context.Context, salt byte, span gts.Span, isDue func(periods.Posting, keys.Version) bool) error {
	due := map[uint64][]periods.Period{}
	err := periods.Each(ctx, p.table, salt, span, func(posting periods.Posting, c *table.Cell) error {
		if isDue(posting, c.Version) {
			due[posting.LabelsID] = append(due[posting.LabelsID], posting.Period)
		}
		return nil
	})
	if err != nil {
		return err
	}

	vacant := map[periods.Posting]bool{}
	for labelsIDs := range slices.Chunk(slices.Sorted(maps.Keys(due)), stepSets) {
		if err := p.pacer.Do(ctx, func() error { return p.addVacant(ctx, vacant, labelsIDs, due) }); err != nil {
			return err
		}
	}
	if len(vacant) == 0 {
		return nil
	}
	return periods.Remove(ctx, p.table, salt, span, func(posting periods.Posting, version keys.Version) bool {
		return vacant[posting] && isDue(posting, version)
	})
}

// addVacant adds to vacant the due postings of some label sets, which are in row order, that stand for no point. It passes over a set
// that has no points at all: a later pass must find its series to unlist them, and the purge of that removes its postings.
func (p *pruner) addVacant(ctx context.Context, vacant map[periods.Posting]bool, labelsIDs []uint64, due map[uint64][]periods.Period) error {
	ids, err := p.seriesOf(ctx, labelsIDs)
	if err != nil {
		return err
	}
	ends, err := p.log.Ends(ctx)
	if err != nil {
		return err
	}
	view := p.querier.ForAllApps(ends)
	ids, err = view.Occupied(ctx, ids, gts.AllTime())
	if err != nil {
		return err
	}

	byPeriod := map[periods.Period][]keys.ID{}
	for _, id := range ids {
		for _, period := range due[id.Labels] {
			byPeriod[period] = append(byPeriod[period], id)
			vacant[periods.Posting{Period: period, LabelsID: id.Labels}] = true
		}
	}
	for period, posted := range byPeriod {
		occupied, err := view.Occupied(ctx, posted, period.Span())
		if err != nil {
			return err
		}
		for _, id := range occupied {
			delete(vacant, periods.Posting{Period: period, LabelsID: id.Labels})
		}
	}
	return nil
}

// seriesOf returns, in row order, the series in the rows of some label sets. Those that the rows lack have no need of the postings:
// they are undated, or were announced after the stage.
func (p *pruner) seriesOf(ctx context.Context, labelsIDs []uint64) ([]keys.ID, error) {
	var ids []keys.ID
	err := labelsets.Each(ctx, p.table, p.ring, labelsets.Ranges(p.layout, labelsIDs), func(row *labelsets.Row) error {
		row.EachSeries(p.ring, func(id keys.ID, _ *labelsets.Set, _ *labelsets.Class) { ids = append(ids, id) })
		return nil
	})
	return p.layout.Sorted(ids), err
}
