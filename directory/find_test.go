package directory

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// startWithHosts starts a Directory with the series c{host=h00} to c{host=h29}, which it returns too.
func (f fixture) startWithHosts() (*Directory, []keys.ID) {
	var all []*record.Series
	for i := range 30 {
		all = append(all, f.series(fmt.Sprintf("c{host=h%02d}", i)))
	}
	f.publish(f.announce(all...))
	d, _ := f.start()
	return d, record.IDs(all)
}

func TestQueries(t *testing.T) {
	f := newFixture(t)
	d, ids := f.startWithHosts()
	sorted := f.Layout.Sorted(slices.Clone(ids))
	scope := gts.Labels{{Key: "host", Value: "h02"}}
	onHost := func(op gts.Op, value string) func(*service.Query) {
		return func(q *service.Query) { q.Selector.Matchers = []gts.Matcher{{Key: "host", Op: op, Value: value}} }
	}
	for _, c := range []struct {
		name   string
		change func(*service.Query)
		want   []keys.ID
	}{
		{name: "a page", change: func(q *service.Query) { q.Skip, q.Count = 3, 4 }, want: sorted[3:7]},
		{name: "past the end", change: func(q *service.Query) { q.Skip = 31 }},
		{name: "not equal", change: onHost(gts.NotEquals, "h00"), want: ids[1:]},
		{name: "not matching", change: onHost(gts.NotMatches, "h[12].*"), want: ids[:10]},
		{name: "of every app", change: func(q *service.Query) { *q = service.Query{AnyApp: true, Count: -1} }, want: ids},
		{name: "by id", change: func(q *service.Query) { q.IDs = []keys.ID{ids[4], {}} }, want: ids[4:5]},
		{name: "by id in another app", change: func(q *service.Query) { q.IDs, q.App = ids, "other" }},
		{name: "by id and activity", change: func(q *service.Query) { q.IDs, q.Active = ids, gts.AllTime().After(1) }},
		{name: "by id in a scope", change: func(q *service.Query) { q.IDs, q.Scope = ids, scope }, want: ids[2:3]},
	} {
		q := everything(nil)
		c.change(q)
		var got []keys.ID
		require.NoError(t, d.Find(t.Context(), q, func(page []*record.Series) error {
			got = append(got, record.IDs(page)...)
			return nil
		}))
		require.Equal(t, f.Layout.Sorted(slices.Clone(c.want)), got, c.name)
	}
}

func TestOnlyPatternsRunOutOfTime(t *testing.T) {
	f := newFixture(t)
	d, _ := f.startWithHosts()
	expired, cancel := context.WithDeadline(t.Context(), time.Unix(0, 0))
	defer cancel()

	q := everything(nil)
	_, err := d.Count(expired, q)
	require.ErrorIs(t, err, fault.Invalid)
	require.ErrorContains(t, err, "take too long")

	q.Selector.Class = gts.Matcher{Value: "c"}
	count, err := d.Count(expired, q)
	require.NoError(t, err)
	require.EqualValues(t, 30, count)
}

func TestTheFirstNames(t *testing.T) {
	f := newFixture(t)
	d, _ := f.startWithHosts()
	for _, c := range []struct {
		query service.NameQuery
		want  []string
	}{
		{query: service.NameQuery{Of: service.Classes}, want: []string{"c"}},
		{query: service.NameQuery{Of: service.LabelKeys}, want: []string{"host"}},
		{query: service.NameQuery{Of: service.LabelValues}, want: []string{"h00", "h01", "h02"}},
		{query: service.NameQuery{Of: service.LabelValues, Prefix: "h2"}, want: []string{"h20", "h21", "h22"}},
		{query: service.NameQuery{Of: service.LabelValues, Except: "h0"}, want: []string{"h10", "h11", "h12"}},
		{query: service.NameQuery{Of: service.LabelValues, Among: []string{"h29", "c"}}, want: []string{"h29"}},
	} {
		c.query.App = "app"
		c.query.Limit = 3
		got, err := d.Names(t.Context(), &c.query)
		require.NoError(t, err)
		require.Equal(t, c.want, got)
	}
}
