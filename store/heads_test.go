package store

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

func TestAHeadTableKeepsItsHeadsInOrderAndGivesMemoryBack(t *testing.T) {
	require.Less(t, int(unsafe.Sizeof(head{})), headOverhead)
	r := gtstest.Rand(1)
	var table headTable
	began := map[keys.ID]int64{}
	var offset int64
	for _, inTen := range []int{9, 5, 1, 8, 0, 0, 0, 0} { // how many steps add a point, where the others remove a head
		for range 20 * pageHeads {
			offset++
			id := keys.ID{Class: r.Uint64N(8), Labels: r.Uint64N(pageHeads)}
			first, isOpen := began[id]
			if r.IntN(10) < inTen {
				h, _ := table.findOrBegin(id, offset)
				h.run.Append(&gts.Point{})
				if !isOpen {
					began[id] = offset
				}
				continue
			}
			var taken head
			if table.remove(id, &taken) != isOpen || taken.firstOffset != first {
				require.FailNow(t, "the wrong head is removed", "at %d", offset)
			}
			delete(began, id)
			table.compact()
		}

		var firsts []int64
		for h := range table.all() {
			require.Equal(t, began[h.id], table.find(h.id).firstOffset)
			firsts = append(firsts, h.firstOffset)
		}
		require.Len(t, firsts, len(began))
		require.True(t, slices.IsSorted(firsts))
		require.LessOrEqual(t, table.heldPages*pageHeads, 2*len(began)+2*pageHeads)
		require.LessOrEqual(t, len(table.index), 8*len(began)+2*pageHeads)
	}
}

// feed adds records to heads.
type feed struct {
	heads  *heads
	offset int64
	writer record.PointsWriter
	reader record.PointsReader
}

func newFeed() *feed {
	return &feed{heads: newHeads(&keys.Layout{Partitions: 1, Salts: keys.MaxSalts}, time.Hour, 1<<20)}
}

func (f *feed) apply(payload []byte) {
	f.offset++
	f.reader.Reset(payload)
	f.heads.add(&f.reader, f.offset, nil)
}

// report adds a record with so many points for each of the series from first to last.
func (f *feed) report(first, last uint64, points int64) {
	f.writer.Reset()
	for labels := first; labels <= last; labels++ {
		for i := range points {
			f.writer.Add(keys.ID{Labels: labels}, &gts.Point{Time: f.offset*1000 + i, Value: gts.Long(1)})
		}
	}
	f.apply(f.writer.Payload)
}

func TestPastTheLeanBudgetOnlyLargeOrQuietHeadsAreClosed(t *testing.T) {
	f := newFeed()
	e := evictor{
		heads:         f.heads,
		budget:        func() int { return 1000 * headOverhead },
		leanBudget:    func() int { return 100 * headOverhead },
		forcedFlushes: prometheus.NewCounter(prometheus.CounterOpts{}),
	}
	closedAfter := func(first, last uint64, points int64) (closed []uint64) {
		f.report(first, last, points)
		e.evict(f.offset)
		changes := f.heads.oldestChanges(1000, 1<<30)
		for _, c := range changes {
			closed = append(closed, c.head.id.Labels)
		}
		f.heads.noteWritten(len(changes))
		return closed
	}

	require.Empty(t, closedAfter(1, 1, 1))
	require.Empty(t, closedAfter(2, 200, 1), "they may all be slow")
	require.Empty(t, closedAfter(2, 220, 1))
	require.Empty(t, closedAfter(4, 240, 1))
	require.Empty(t, closedAfter(4, 260, 1))
	require.Equal(t, []uint64{2, 3}, closedAfter(4, 280, 1), "they have gone quiet")
	require.Empty(t, closedAfter(4, 300, 1))
	f.report(7, 7, ripeBytes)
	require.Equal(t, []uint64{7}, closedAfter(4, 320, 1))

	closed := closedAfter(321, 800, 1)
	require.Equal(t, []uint64{1, 4, 5}, closed[:3], "past the whole budget the oldest go")
	require.Less(t, len(closed), 100)
}

// BenchmarkHeads adds reports of eight fields, from hosts in a new order at each step, or their points each in an order of its own.
func BenchmarkHeads(b *testing.B) {
	cases := []struct {
		order        string
		recordPoints int
	}{{"fixed", 2500}, {"reports", 2500}, {"reports", 24}, {"points", 2500}}
	for _, series := range []int{50_000, 500_000} { // of one partition in four
		for _, c := range cases {
			b.Run(fmt.Sprintf("series=%d/order=%s/record=%d", series, c.order, c.recordPoints), func(b *testing.B) {
				steps := 5_000_000 / series
				payloads := sensorRecords(gtstest.Rand(1), series, steps, c.recordPoints, c.order)
				var f *feed
				for b.Loop() {
					f = newFeed()
					for _, payload := range payloads {
						f.apply(payload)
					}
				}
				_, open, _ := f.heads.size()
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*series*steps), "ns/point")
				b.ReportMetric(float64(open)/float64(series), "B/head")
			})
		}
	}
}

func sensorRecords(r *rand.Rand, series, steps, recordPoints int, order string) (payloads [][]byte) {
	const fields = 8
	var ids []keys.ID
	for range series / fields {
		labels := r.Uint64()
		for field := range uint64(fields) {
			ids = append(ids, keys.ID{Class: (field + 1) << 40, Labels: labels})
		}
	}
	var w record.PointsWriter
	for step := range int64(steps) {
		switch order {
		case "points":
			r.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
		case "reports":
			r.Shuffle(len(ids)/fields, func(i, j int) {
				for field := range fields {
					ids[i*fields+field], ids[j*fields+field] = ids[j*fields+field], ids[i*fields+field]
				}
			})
		}
		for some := range slices.Chunk(ids, recordPoints) {
			w.Reset()
			for _, id := range some {
				late := int64(id.Labels * uint64(2*step+1) >> 32 % 500)
				values := [...]gts.Value{
					gts.Long(1000*step + r.Int64N(1000)), gts.Double(float64(200+r.IntN(10)) / 10),
					gts.Double(float64(50 + r.Float32())), gts.Double(float64(r.IntN(64)) / 16),
				}
				w.Add(id, &gts.Point{Time: 17e14 + step*1e7 + late*1000, Value: values[id.Class>>40%4]})
			}
			payloads = append(payloads, slices.Clone(w.Payload))
		}
	}
	return payloads
}
