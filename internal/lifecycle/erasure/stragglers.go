package erasure

import (
	"context"
	"errors"
	"fmt"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/storage/deletes"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// stragglers erases what got past a block: the points of writes that were under way when it was made.
type stragglers struct {
	topic   *control.Topic
	ledger  *Ledger
	blocks  *Blocks
	querier *query.Querier
	deletes *deletes.Publisher
}

// catch erases the stragglers of some erasures, and adds their series to those, so that they are checked like the rest.
func (s *stragglers) catch(ctx context.Context, erasures []Erasure) error {
	for i := range erasures {
		e := &erasures[i]
		for part := range e.parts {
			if err := s.catchOf(ctx, e, part); err != nil {
				return fmt.Errorf("erasing what got past the block of erasure %s: %w", e.ID, err)
			}
		}
	}
	return nil
}

func (s *stragglers) catchOf(ctx context.Context, e *Erasure, part int) error {
	b := s.blocks.get(blockID(e.ID, part))
	// What was written here before a backup brought the block is no straggler.
	if b == nil || e.Restored {
		return nil
	}
	ids, err := s.find(ctx, b)
	if err != nil || len(ids) == 0 {
		return err
	}

	// If the block was lifted during the search, what it found may be wanted.
	if _, err := s.topic.CatchUp(ctx); err != nil {
		return err
	}
	if s.blocks.get(b.shown.ID) == nil {
		return nil
	}
	if err := s.ledger.addSeries(ctx, e, part, ids); err != nil {
		return err
	}
	return s.deletes.Publish(ctx, ids, b.span)
}

// find returns the series that have something which a block should have dropped, in row order.
// It goes by labels alone: a series that has since been given a blocked attribute holds other people's points.
func (s *stragglers) find(ctx context.Context, b *block) ([]keys.ID, error) {
	ends, err := s.topic.CatchUp(ctx)
	if err != nil {
		return nil, err
	}
	byLabels := selection{app: b.app, scope: b.scope, selector: b.selector}
	ids, err := byLabels.find(ctx, s.querier, ends)
	if errors.Is(err, fault.Invalid) {
		ids, err = s.findBlocked(ctx, b, ends)
	}
	if err != nil {
		return nil, err
	}

	view := s.querier.ForAllApps(ends)
	ids, err = view.WithCompanions(ctx, ids)
	if err != nil {
		return nil, err
	}
	if b.span == gts.AllTime() { // even a name is too much
		return ids, nil
	}
	return view.Occupied(ctx, ids, b.span)
}

// findBlocked returns the series that a block holds for by their labels, by testing every series of its app.
//
// It is for a selector that the Directory refuses as too costly, which would otherwise hold up every erasure for good. A block
// from the first release may backtrack, and any pattern may outlast the Directory's deadline once enough names have come.
func (s *stragglers) findBlocked(ctx context.Context, b *block, ends log.Offsets) ([]keys.ID, error) {
	var ids []keys.ID
	err := eachMatch(ctx, s.querier.ForApp(b.app, nil, ends), gts.Everything(), func(series *record.Series) {
		if b.holdsFor(&series.Series, match.LabelsOnly) {
			ids = append(ids, series.ID)
		}
	})
	return ids, err
}
