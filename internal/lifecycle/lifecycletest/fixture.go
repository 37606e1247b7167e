// Package lifecycletest gives the tests of this layer a deployment in memory, with one partition and no roles.
// Nothing consumes the log, so the table holds just what a test puts there.
package lifecycletest

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/deletes"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// App is the app of a fixture's series.
const App = "app"

// Clock stands still until it is advanced. It is safe for concurrent use.
type Clock struct {
	start   time.Time
	elapsed atomic.Int64
}

// Now returns its time. That is never far behind the real one, so the deadlines of contexts can be set by it.
func (c *Clock) Now() time.Time { return c.start.Add(time.Duration(c.elapsed.Load())) }

// Advance moves it on.
func (c *Clock) Advance(d time.Duration) { c.elapsed.Add(int64(d)) }

// Fixture is the parts that this layer is built from.
type Fixture struct {
	Log      log.Log
	Table    table.Table
	Ring     *keys.Ring
	Layout   keys.Layout
	Watch    *deploy.Watch
	Logger   *slog.Logger
	Deadline time.Duration
	Clock    *Clock

	// Topic is followed once it is given to Follow.
	Topic     *control.Topic
	Directory *Directory
	Store     *Store
	// Querier has one scanner.
	Querier *query.Querier
	Deletes *deletes.Publisher

	tb         testing.TB
	deployment *deploy.Deployment
}

// New returns a fixture without series.
func New(tb testing.TB) *Fixture {
	d := deploytest.New(tb, 1)
	require.NoError(tb, d.WatchLog(tb.Context()))
	directory := &Directory{layout: d.Layout, series: map[keys.ID]*record.Series{}}
	store := &Store{}
	return &Fixture{
		Log:        d.Log,
		Table:      d.Table,
		Ring:       d.Ring,
		Layout:     d.Layout,
		Watch:      d.Watch,
		Logger:     d.Logger,
		Deadline:   d.Deadline,
		Clock:      &Clock{start: time.Now()},
		Topic:      newTopic(d),
		Directory:  directory,
		Store:      store,
		Querier:    query.New(1, query.Parts{Directory: directory, Store: store, Table: d.Table, Layout: d.Layout}),
		Deletes:    &deletes.Publisher{Log: d.Log, Ring: d.Ring, Layout: d.Layout, Logger: d.Logger, Deadline: d.Deadline},
		tb:         tb,
		deployment: d,
	}
}

func newTopic(d *deploy.Deployment) *control.Topic {
	return control.New(control.Parts{Log: d.Log, Table: d.Table, Ring: d.Ring, Watch: d.Watch, Logger: d.Logger, Deadline: d.Deadline})
}

// OtherTopic returns the control topic as another server would have it.
func (f *Fixture) OtherTopic() *control.Topic { return newTopic(f.deployment) }

// Follow runs a topic, whose subscribers must be set, until the test ends.
func (f *Fixture) Follow(topic *control.Topic) {
	deploytest.Run(f.tb, func(ctx context.Context) error {
		topic.Run(ctx)
		return nil
	})
}

// Ends returns the log's end offsets.
func (f *Fixture) Ends() log.Offsets {
	ends, err := f.Log.Ends(f.tb.Context())
	require.NoError(f.tb, err)
	return ends
}

// Series returns the series of App that has a name such as class{key=value}, and was active just now. It does not list it.
func (f *Fixture) Series(name string) *record.Series {
	s, err := gts.ParseSeries([]byte(name), App, nil)
	require.NoError(f.tb, err)
	s.LastActivity = f.Clock.Now().UnixMilli()
	return &record.Series{ID: f.Ring.ID(&s), Series: s}
}

// Write lists a series and, if there are times, flushes a cell with a point at each. They must ascend, within one row.
func (f *Fixture) Write(name string, times ...int64) *record.Series {
	s := f.Series(name)
	f.Directory.List(s)
	if len(times) > 0 {
		f.PutPoints(s.ID, f.Layout.Delta(f.NextOffset()), times...)
	}
	return s
}

// NextOffset appends a record without points to the data topic, and returns its offset.
func (f *Fixture) NextOffset() int64 {
	records := []log.Record{record.Stamp(f.Ring, 0, 0)}
	require.NoError(f.tb, f.Log.Append(f.tb.Context(), records))
	return records[0].Offset
}

// PutPoints puts a cell in the table, and returns it. The times are as for Write.
func (f *Fixture) PutPoints(id keys.ID, version keys.Version, times ...int64) table.Cell {
	var points gts.Points
	for _, t := range times {
		points.Append(&gts.Point{Time: t, Value: gts.Long(t)})
	}
	header := cells.Header{ID: id, Span: points.Span(), Version: version, Points: points.Len()}
	cell := header.Cell(f.Layout)
	cell.Value = new(encoder.Codec).AppendCell(nil, &points)
	f.Put(table.Values, cell)
	return cell
}

// Put puts a cell in the table.
func (f *Fixture) Put(family table.Family, cell table.Cell) {
	require.NoError(f.tb, f.Table.Put(f.tb.Context(), family, []table.Cell{cell}))
}

// Deleted returns the spans that the log's deletes name for each series: the ranges in order, then all of time.
func (f *Fixture) Deleted() map[keys.ID][]gts.Span {
	deleted := map[keys.ID][]gts.Span{}
	ends := f.Ends()
	for _, topic := range []log.Topic{log.Data, log.Metadata} {
		err := log.Replay(f.tb.Context(), f.Log, topic, 0, 0, ends[topic][0], func(r log.Record) error {
			opened, err := record.Open(f.Ring, r)
			if err != nil || (opened.Kind != record.RangeDelete && opened.Kind != record.CompleteDelete) {
				return err
			}
			d, err := opened.Delete()
			if opened.Kind == record.CompleteDelete {
				d.Span = gts.AllTime()
			}
			for _, id := range d.IDs {
				deleted[id] = append(deleted[id], d.Span)
			}
			return err
		})
		require.NoError(f.tb, err)
	}
	return deleted
}
