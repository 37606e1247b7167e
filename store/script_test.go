package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/log/locallog"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// TestScripts runs the scripts in testdata, whose commands testdata/README.md describes. They call the parts of a consumer
// one at a time and never run it, so nothing happens unless a command asks for it.
func TestScripts(t *testing.T) {
	datadriven.Walk(t, "testdata/scripts", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, newScript(t).run)
	})
}

// script is one partition, in a real log and a real table.
type script struct {
	ctx      context.Context
	cleanup  func(func())
	config   Config
	parts    Parts
	registry *prometheus.Registry
	now      time.Time
	spy      *spy
	// erasureFloor is the lowest version that an erasure looks for, and shortOfSpace puts packing off.
	erasureFloor keys.Version
	shortOfSpace bool
	// appended is every record that the script has put in the log, trimmed or not.
	appended []log.Record

	store    *Store
	consumer *consumer
	// stale is a consumer that was frozen, and does not know that it has lost the partition.
	stale *consumer
	// out is what the current command has printed.
	out strings.Builder
}

func newScript(t *testing.T) *script {
	// A script that waits for a record which it never appended fails, and does not hang.
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	s := &script{ctx: ctx, cleanup: t.Cleanup, config: DefaultConfig(), now: time.Unix(1e9, 0), spy: new(spy)}

	d := deploytest.New(t, 1)
	d.Layout.RowSpan = 100
	d.Layout.Salts = 8
	d.Table = spiedTable{Table: table.WithEncryption(d.Table, d.Ring, func([]byte) bool { return false }), spy: s.spy}
	d.Log = spiedLog{Log: d.Log, spy: s.spy}
	require.NoError(t, d.WatchLog(ctx))
	s.parts = partsOf(d)
	s.erasureFloor = math.MaxUint64
	s.parts.ErasuresFrom = s.erasuresFrom
	s.parts.ShortOfSpace = func() bool { return s.shortOfSpace }
	s.parts.Now = func() time.Time { return s.now }
	s.parts.Logger = slog.New(slog.NewTextHandler(&s.out, &slog.HandlerOptions{ReplaceAttr: withoutTime}))
	require.NoError(t, s.start())
	return s
}

func partsOf(d *deploy.Deployment) Parts {
	return Parts{
		Log: d.Log, Table: d.Table, Ring: d.Ring, Layout: d.Layout,
		Watch: d.Watch, Logger: d.Logger, Deadline: d.Deadline, Now: time.Now,
	}
}

func withoutTime(_ []string, a slog.Attr) slog.Attr {
	if a.Key == slog.TimeKey {
		return slog.Attr{}
	}
	return a
}

// start opens a consumer in a new Store, whose metrics begin at 0.
func (s *script) start() (err error) {
	s.registry = prometheus.NewRegistry()
	s.parts.Metrics = s.registry
	s.store = New(s.config, s.parts)
	s.consumer, err = s.store.openConsumer(s.ctx, 0)
	return err
}

func (s *script) printf(format string, args ...any) {
	fmt.Fprintf(&s.out, format+"\n", args...)
}

// run runs one command, and returns what it printed.
func (s *script) run(t *testing.T, d *datadriven.TestData) string {
	s.out.Reset()
	if d.HasArg("trace") {
		s.spy.saw = func(call string) { s.trace(t, d, call) }
	}
	err := s.command(t, d)
	s.spy.saw = nil
	if err != nil {
		s.printf("error: %s", describeError(err))
	}
	return s.out.String()
}

// describeError leaves out the details of damage, which are bytes of keys and the words of other packages.
func describeError(err error) string {
	if !errors.Is(err, fault.Corrupt) {
		return err.Error()
	}
	doing, _, _ := strings.Cut(err.Error(), ": ")
	return doing + ": damage"
}

// trace prints a call that is about to be made, and what the series that the command names read as at that moment.
func (s *script) trace(t *testing.T, d *datadriven.TestData, call string) {
	var names []string
	d.MaybeScanArgs(t, "reading", &names)
	for _, name := range names {
		call += fmt.Sprintf(" (%s)", s.read(t, idOf(name)))
	}
	s.printf("> %s", call)
}

func (s *script) command(t *testing.T, d *datadriven.TestData) error {
	c := s.consumer
	if d.HasArg("stale") {
		c = s.stale
	}
	switch d.Cmd {
	case "config":
		s.configure(t, d)
		return s.start()
	case "advance":
		by, err := time.ParseDuration(d.CmdArgs[0].Key)
		require.NoError(t, err)
		s.now = s.now.Add(by)
	case "crash":
		c.fail(nil)
		return s.start()
	case "freeze":
		s.stale = c
		return s.start()
	case "fail":
		s.spy.failing = d.Input
		s.spy.fatal = d.HasArg("fatally")
		s.spy.partly = d.HasArg("partly")
	case "write":
		return c.writer.write(s.ctx)
	case "append":
		s.append(t, d.Input)
	case "apply":
		s.append(t, d.Input)
		return s.apply(t, d, c)
	case "stamp-overdue":
		return c.stampOverdue()
	case "flush":
		return s.flush(c, d)
	case "commit":
		if err := c.checkpointer.commit(s.ctx); err != nil {
			return err
		}
		s.showCheckpoint(t)
	case "pack":
		if d.HasArg("all") {
			return c.packer.packAll(s.ctx, nil)
		}
		return c.packer.packDue(s.ctx, nil)
	case "settle":
		return c.settle()
	case "sweep":
		_, err := c.sweeper.sweepDue(s.ctx, nil)
		return err
	case "resweep":
		return c.sweeper.resweep(s.ctx, nil, seriesIn(d))
	case "reseal":
		return c.resealer.reseal(s.ctx, nil, s.rowsOf(t, seriesIn(d)))
	case "expire":
		return s.expire(t, d, c)
	case "erasure":
		s.erasureFloor = math.MaxUint64
		if d.HasArg("after") {
			s.erasureFloor = s.parts.Layout.Packed(intArg(t, d, "after", 0))
		}
	case "purge":
		return s.purge()
	case "put-names":
		return s.putNames(t, d)
	case "disk":
		s.shortOfSpace = d.HasArg("full")
	case "format":
		s.parts.Format = format.At(format.Number(intArg(t, d, "is", 0)))
		return s.start()
	case "next-epoch":
		s.parts.Layout.Epoch++
		s.appended = nil
		s.loseTail(t, d)
		return s.start()
	case "rotate":
		staged, err := s.parts.Ring.Staged()
		require.NoError(t, err)
		return s.parts.Ring.Adopt(staged.Activated(), 0)
	case "damage":
		s.damage(t, seriesIn(d))
	case "lose-tail":
		s.loseTail(t, d)
	case "drain":
		return s.drain(t, d)
	case "rehome":
		layout := s.parts.Layout
		layout.Partitions = int32(intArg(t, d, "partitions", 1))
		return Rehome(s.ctx, s.parts.Table, layout)
	default:
		s.show(t, d)
	}
	return nil
}

// intArg returns the value of an argument, or otherwise if the command has none of that name.
func intArg(t *testing.T, d *datadriven.TestData, name string, otherwise int64) int64 {
	d.MaybeScanArgs(t, name, &otherwise)
	return otherwise
}

// seriesIn returns the series that a command's arguments name.
func seriesIn(d *datadriven.TestData) []keys.ID {
	var ids []keys.ID
	for _, arg := range d.CmdArgs {
		if len(arg.Key) == 1 {
			ids = append(ids, idOf(arg.Key))
		}
	}
	return ids
}

func (s *script) configure(t *testing.T, d *datadriven.TestData) {
	flags := pflag.NewFlagSet("config", pflag.ContinueOnError)
	s.config.Register(flags)
	flags.IntVar(&s.config.RememberedSeries, "remembered-series", s.config.RememberedSeries, "")
	flags.DurationVar(&s.config.StampAfter, "stamp-after", s.config.StampAfter, "")
	for _, arg := range d.CmdArgs {
		require.NoError(t, flags.Set(arg.Key, arg.SingleVal(t)))
	}
	require.NoError(t, s.config.Validate())
}

func (s *script) end(t *testing.T, topic log.Topic) int64 {
	ends, err := s.parts.Log.Ends(s.ctx)
	require.NoError(t, err)
	return ends[topic][0]
}

func (s *script) append(t *testing.T, input string) {
	for line := range strings.Lines(input) {
		records := []log.Record{parseRecord(t, s.parts.Ring, line, s.end(t, log.Metadata))}
		require.NoError(t, s.parts.Log.Append(s.ctx, records))
		s.appended = append(s.appended, records...)
	}
}

// apply lets the consumer read the metadata partition, and then the data partition. It writes the backlog after each record.
func (s *script) apply(t *testing.T, d *datadriven.TestData, c *consumer) error {
	metadataEnd := intArg(t, d, "metadata", s.end(t, log.Metadata))
	if err := log.Replay(s.ctx, s.parts.Log, log.Metadata, 0, c.pending.followed(), metadataEnd, c.pending.follow); err != nil {
		return err
	}
	dataEnd := intArg(t, d, "data", s.end(t, log.Data))
	apply := func(r log.Record) error {
		if err := c.applier.apply(r); err != nil || d.HasArg("unwritten") {
			return err
		}
		return c.writer.write(s.ctx)
	}
	if err := log.Replay(s.ctx, s.parts.Log, log.Data, 0, c.applier.applied(), dataEnd, apply); err != nil {
		return err
	}
	s.printf("next: data %d, metadata %d", c.applier.applied(), c.pending.followed())
	return nil
}

func (s *script) flush(c *consumer, d *datadriven.TestData) error {
	ids := seriesIn(d)
	switch {
	case d.HasArg("due"):
		return c.flushDue()
	case len(ids) > 0:
		return c.flusher.flush(s.ctx, nil, ids)
	default:
		return c.flushAll(s.ctx, nil)
	}
}

// rowsOf returns the value rows of some series.
func (s *script) rowsOf(t *testing.T, ids []keys.ID) [][]byte {
	var rows [][]byte
	s.eachCell(t, func(h cells.Header, cell table.Cell) {
		if slices.Contains(ids, h.ID) && !h.IsMarker() {
			rows = append(rows, cell.Row)
		}
	})
	return slices.CompactFunc(rows, slices.Equal)
}

// damage changes the last byte of each cell with points of some series.
func (s *script) damage(t *testing.T, ids []keys.ID) {
	s.eachCell(t, func(h cells.Header, cell table.Cell) {
		if slices.Contains(ids, h.ID) && !h.IsMarker() {
			cell.Value[len(cell.Value)-1] ^= 0xff
			require.NoError(t, s.parts.Table.Put(s.ctx, table.Values, []table.Cell{cell}))
		}
	})
}

// loseTail replaces the log by one that holds only the records below some offsets, and hands the others out again.
func (s *script) loseTail(t *testing.T, d *datadriven.TestData) {
	s.appended = slices.DeleteFunc(s.appended, func(r log.Record) bool {
		return r.Offset >= intArg(t, d, r.Topic.String(), r.Offset+1)
	})
	shorter, err := locallog.Open(locallog.Options{FS: vfs.NewMem(), Dir: "log", Partitions: 1})
	require.NoError(t, err)
	s.cleanup(func() { _ = shorter.Close() })
	require.NoError(t, shorter.Append(s.ctx, s.appended))
	s.parts.Log = shorter
	s.parts.Watch = nil
}

// drain runs Drain, and then opens a consumer through which to read.
func (s *script) drain(t *testing.T, d *datadriven.TestData) error {
	var remains deploy.Remains
	for _, topic := range []log.Topic{log.Data, log.Metadata} {
		end := s.end(t, topic)
		remains.Starts[topic] = []int64{intArg(t, d, topic.String()+"-start", 0)}
		remains.Forks[topic] = []int64{intArg(t, d, topic.String()+"-fork", end)}
		remains.Ends[topic] = []int64{end}
		if d.HasArg(topic.String() + "-fork") {
			remains.Lost = append(remains.Lost, topic)
		}
	}
	s.consumer.fail(nil)
	lossy, err := Drain(s.ctx, s.parts, 0, &remains)
	if err != nil {
		return err
	}
	s.printf("lossy: %t", lossy)
	return s.start()
}
