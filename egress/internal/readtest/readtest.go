// Package readtest makes a Querier over a few series in memory, for the tests of the fronts.
package readtest

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"testing"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Series is a series with its points.
type Series struct {
	Class  string
	Labels gts.Labels
	Points []gts.Point
}

// Counting returns a series with a long at each time from 1 to n, whose value is its time.
func Counting(class string, n int64) Series {
	s := Series{Class: class}
	for t := int64(1); t <= n; t++ {
		s.Points = append(s.Points, gts.Point{Time: t, Value: gts.Long(t)})
	}
	return s
}

// View returns a view of some series, whose Querier has that many scanners, and the series as it lists them, in row order.
// The table is empty: all points are in heads.
func View(tb testing.TB, scanners int, series ...Series) (query.View, []*record.Series) {
	const app = "app"
	d := deploytest.New(tb, 1)
	var listed []*record.Series
	heads := map[keys.ID]encoder.Run{}
	for _, s := range series {
		named := gts.Series{App: app, Class: s.Class, Labels: s.Labels}
		id := d.Ring.ID(&named)
		listed = append(listed, &record.Series{ID: id, Series: named})
		var run encoder.RunWriter
		for i := range s.Points {
			run.Append(&s.Points[i])
		}
		heads[id] = run.Run()
	}
	slices.SortFunc(listed, func(a, b *record.Series) int { return d.Layout.Compare(a.ID, b.ID) })
	parts := query.Parts{Directory: directory{series: listed}, Store: store{heads: heads}, Table: d.Table, Layout: d.Layout}
	ends := log.Offsets{log.Data: {0}, log.Metadata: {0}}
	return query.New(scanners, parts).ForApp(app, nil, ends), listed
}

// directory finds and counts by selector, in pages of two.
type directory struct {
	service.Directory
	series []*record.Series
}

func (d directory) matches(q *service.Query) ([]*record.Series, error) {
	selector, err := match.Compile(q.Selector)
	if err != nil {
		return nil, err
	}
	var found []*record.Series
	for _, s := range d.series {
		matches, err := selector.Matches(&s.Series, match.LabelsAndAttributes)
		if err != nil {
			return nil, err
		}
		if matches {
			found = append(found, s)
		}
	}
	return found, nil
}

func (d directory) Find(_ context.Context, q *service.Query, page func([]*record.Series) error) error {
	found, err := d.matches(q)
	if err != nil {
		return err
	}
	found = found[min(q.Skip, int64(len(found))):]
	if q.Count >= 0 {
		found = found[:min(q.Count, int64(len(found)))]
	}
	for some := range slices.Chunk(found, 2) {
		if err := page(some); err != nil {
			return err
		}
	}
	return nil
}

func (d directory) Count(_ context.Context, q *service.Query) (int64, error) {
	found, err := d.matches(q)
	return int64(len(found)), err
}

// store only has heads.
type store struct {
	service.Store
	heads map[keys.ID]encoder.Run
}

func (s store) Heads(_ context.Context, reads []service.PartitionRead) ([]service.Head, error) {
	var heads []service.Head
	for _, read := range reads {
		for _, id := range read.IDs {
			run, err := read.Wanted.Trim(s.heads[id])
			if err != nil {
				return nil, err
			}
			heads = append(heads, service.Head{ID: id, Run: run, Version: 2})
		}
	}
	return heads, nil
}

// Params returns the parameters of an address with that query.
func Params(rawQuery string) *api.Params {
	return api.AddressParamsOf(&http.Request{URL: &url.URL{RawQuery: rawQuery}})
}
