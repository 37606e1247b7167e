package promql

import (
	"runtime"
	"slices"
	"sync"

	"github.com/prometheus/prometheus/model/histogram"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
)

const (
	// partWeight is about how many samples one goroutine lays out at a time.
	partWeight = 4096
	// labelBytes is how many bytes of labels weigh as much as a sample.
	labelBytes = 16
	// mostLanes bounds the parts that one answer holds.
	mostLanes = 8
)

// writeLongList is writeList on every core. weigh says how many samples would take about as much room as an item.
// While a part is sent, the next is laid out on each core.
func writeLongList[T any](o *output, items []T, write func(*output, T), weigh func(T) int) {
	parts := cutIntoParts(items, weigh)
	if len(parts) < 2 {
		writeList(o, items, write)
		return
	}
	type lane struct {
		out  output
		done sync.WaitGroup
	}
	lanes := make([]lane, min(len(parts), 1+runtime.GOMAXPROCS(0), mostLanes))
	begin := func(part int) {
		l := &lanes[part%len(lanes)]
		l.out.pending = slices.Grow(l.out.pending[:0], partWeight*labelBytes)
		l.done.Go(func() { writeItems(&l.out, parts[part], write) })
	}
	for part := range lanes {
		begin(part)
	}
	separator := "["
	for part := 0; part < len(parts) && o.err == nil; part++ {
		l := &lanes[part%len(lanes)]
		l.done.Wait()
		o.text(separator)
		separator = ","
		o.pending = append(o.pending, l.out.pending...)
		if next := part + len(lanes); next < len(parts) {
			begin(next)
		}
		o.send()
	}
	o.text("]")
}

// cutIntoParts returns runs of about partWeight, or none if an item is so heavy that it must be sent as it is laid out.
func cutIntoParts[T any](items []T, weigh func(T) int) (parts [][]T) {
	first, weight := 0, 0
	for i, item := range items {
		weight += weigh(item)
		switch {
		case weight > 4*partWeight:
			return nil
		case weight >= partWeight || i == len(items)-1:
			parts = append(parts, items[first:i+1])
			first, weight = i+1, 0
		}
	}
	return parts
}

func weighText[T ~string](text T) int { return 1 + len(text)/labelBytes }

func weighLabels(all labels.Labels) int { return 1 + int(all.ByteSize())/labelBytes }

func weighSeries(s promql.Series) int {
	weight := weighLabels(s.Metric) + len(s.Floats)
	for _, p := range s.Histograms {
		weight += weighHistogram(p.H)
	}
	return weight
}

func weighElement(s promql.Sample) int { return weighLabels(s.Metric) + weighHistogram(s.H) }

func weighHistogram(h *histogram.FloatHistogram) int {
	if h == nil {
		return 1
	}
	return 3 * (1 + len(h.PositiveBuckets) + len(h.NegativeBuckets))
}
