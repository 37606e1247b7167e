package lifecycletest

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/keys"
)

// Directory is a service.Directory of the series that a test has listed. It does not page.
type Directory struct {
	// OnFind, if set, is called before each search, and may refuse it.
	OnFind func(*service.Query) error
	// Undated says that all of its series are, and otherwise none is.
	Undated bool

	layout keys.Layout
	mu     sync.Mutex // guards series
	series map[keys.ID]*record.Series
}

// List adds a series.
func (d *Directory) List(s *record.Series) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.series[s.ID] = s
}

// Find implements service.Directory.
func (d *Directory) Find(_ context.Context, q *service.Query, page func([]*record.Series) error) error {
	found, err := d.search(q)
	if err != nil || len(found) == 0 {
		return err
	}
	return page(found)
}

// Count implements service.Directory.
func (d *Directory) Count(_ context.Context, q *service.Query) (int64, error) {
	found, err := d.search(q)
	return int64(len(found)), err
}

// Names fails, since this layer has no use for it.
func (d *Directory) Names(context.Context, *service.NameQuery) ([]string, error) {
	return nil, errors.ErrUnsupported
}

// Checkpoint does nothing.
func (d *Directory) Checkpoint(context.Context, int32) error { return nil }

func (d *Directory) search(q *service.Query) ([]*record.Series, error) {
	if d.OnFind != nil {
		if err := d.OnFind(q); err != nil {
			return nil, err
		}
	}
	if q.Undated && !d.Undated {
		return nil, nil
	}
	selector, err := match.Compile(q.Selector)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	var ids []keys.ID
	for id, s := range d.series {
		if answers(s, q, selector) {
			ids = append(ids, id)
		}
	}
	var found []*record.Series
	for _, id := range d.layout.Sorted(ids) {
		found = append(found, d.series[id])
	}
	return found, nil
}

func answers(s *record.Series, q *service.Query, selector match.Selector) bool {
	inReach := q.AnyApp || (s.App == q.App && s.Labels.Includes(q.Scope))
	if !inReach || !q.Active.Contains(s.LastActivity) {
		return false
	}
	if len(q.IDs) > 0 {
		return slices.Contains(q.IDs, s.ID)
	}
	if q.AnyApp {
		return true
	}
	matches, _ := selector.Matches(&s.Series, match.LabelsAndAttributes) // no test's pattern is slow
	return matches
}

// Store is a service.Store that has no heads, and only notes the upkeep that it is asked for.
type Store struct {
	mu    sync.Mutex // guards asked
	asked []service.Upkeep
}

// Heads implements service.Store.
func (s *Store) Heads(context.Context, []service.PartitionRead) ([]service.Head, error) {
	return nil, nil
}

// Upkeep implements service.Store.
func (s *Store) Upkeep(_ context.Context, u service.Upkeep) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked = append(s.asked, u)
	return nil
}

// Asked returns the upkeep that it has been asked for, in order.
func (s *Store) Asked() []service.Upkeep {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.asked)
}
