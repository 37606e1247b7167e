package store

import (
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
)

var randomSeeds = flag.Int("seeds", 12, "how many random runs to make")

// randomRun does a consumer's tasks in a random order, beside what each series should hold.
type randomRun struct {
	*script
	t      *testing.T
	random *rand.Rand
	want   map[string]map[int64]int64
	steps  []string
}

func (r *randomRun) record(line string) {
	r.steps = append(r.steps, line)
	r.append(r.t, line)
}

// change appends a write or a delete. A series has ten timestamps, over three rows.
func (r *randomRun) change() {
	name := gtstest.Pick(r.random, "a", "b")
	first := 30 * r.random.Int64N(10)
	switch n := r.random.IntN(10); {
	case n < 7:
		value := int64(len(r.steps))
		r.record(fmt.Sprintf("points %s@%d=%d", name, first, value))
		r.want[name][first] = value
	case n < 9:
		last := first + r.random.Int64N(200)
		r.record(fmt.Sprintf("delete-range %d..%d %s", first, last, name))
		maps.DeleteFunc(r.want[name], func(time, _ int64) bool { return first <= time && time <= last })
	default:
		r.record("delete " + name)
		r.record(fmt.Sprint("stamp ", r.end(r.t, log.Metadata)))
		clear(r.want[name])
	}
}

// catchUp applies the log, and writes nothing.
func (r *randomRun) catchUp() {
	c := r.consumer
	require.NoError(r.t, log.Replay(r.ctx, r.parts.Log, log.Metadata, 0, c.pending.followed(), r.end(r.t, log.Metadata), c.pending.follow))
	require.NoError(r.t, log.Replay(r.ctx, r.parts.Log, log.Data, 0, c.applier.applied(), r.end(r.t, log.Data), c.applier.apply))
}

func (r *randomRun) sweep() error {
	_, err := r.consumer.sweeper.sweepDue(r.ctx, nil)
	return err
}

// work does one task, in which a call may fail, a Put of them after it has written a part.
func (r *randomRun) work() {
	c := r.consumer
	tasks := map[string]func() error{
		"write":  func() error { return c.writer.write(r.ctx) },
		"flush":  func() error { return c.flushAll(r.ctx, nil) },
		"commit": func() error { return c.checkpointer.commit(r.ctx) },
		"pack":   func() error { return c.packer.packAll(r.ctx, nil) },
		"sweep":  r.sweep,
		"crash": func() error {
			c.fail(nil)
			return r.start()
		},
	}
	task := gtstest.Pick(r.random, "write", "flush", "flush", "commit", "commit", "pack", "sweep", "crash")
	r.spy.failing = gtstest.Pick(r.random, "", "", "", "put delta", "put marker", "put to-do", "put packed", "put checkpoint of m", "remove")
	r.spy.partly = r.random.IntN(2) == 0
	r.steps = append(r.steps, fmt.Sprintf("%s, failing %q", task, r.spy.failing))
	if err := tasks[task](); err != nil {
		require.True(r.t, mayPass(err), "%v", err)
	}
	r.spy.failing = ""
	r.now = r.now.Add(10 * time.Minute)
}

// check reads each series that need not wait, and returns how many those were.
func (r *randomRun) check() (read int) {
	for name, points := range r.want {
		got := r.read(r.t, idOf(name))
		if got == name+": waits" {
			continue
		}
		var want []string
		for _, time := range slices.Sorted(maps.Keys(points)) {
			want = append(want, fmt.Sprintf("%d=%d", time, points[time]))
		}
		if want == nil {
			want = []string{"empty"}
		}
		if got != name+": "+strings.Join(want, " ") {
			r.t.Fatalf("%s\nread %s, and not %v", strings.Join(r.steps, "\n"), got, want)
		}
		read++
	}
	return read
}

// checkSwept requires that no cell is left beneath a marker once the table works.
func (r *randomRun) checkSwept() {
	require.NoError(r.t, r.consumer.flushAll(r.ctx, nil))
	r.now = r.now.Add(2 * r.config.ResweepAfter)
	require.NoError(r.t, r.sweep())
	var markers []cells.Header
	r.eachCell(r.t, func(h cells.Header, _ table.Cell) {
		if h.IsMarker() {
			markers = append(markers, h)
			return
		}
		for _, marker := range markers {
			require.False(r.t, marker.ID == h.ID && h.Beneath(&marker, marker.Span), "%s", strings.Join(r.steps, "\n"))
		}
	})
}

func TestReadsAreRightWhateverFailsAndWhenever(t *testing.T) {
	for seed := range *randomSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := &randomRun{script: newScript(t), t: t, random: gtstest.Rand(seed), want: map[string]map[int64]int64{"a": {}, "b": {}}}
			r.parts.Logger = slog.New(slog.DiscardHandler)
			r.config.FlushSize = 12
			require.NoError(t, r.start())
			read := 0
			for range 150 {
				if r.random.IntN(2) == 0 {
					r.change()
				} else {
					r.work()
				}
				r.catchUp()
				read += r.check()
			}
			require.Greater(t, read, 50)
			r.checkSwept()
			require.Equal(t, 2, r.check())
		})
	}
}
