package cells

import (
	"cmp"
	"context"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
)

// The table gives a series' newest points first. To turn them around in bounded memory, time is cut into windows by the
// cells' keys, and each window is read whole. The windows cover all of a target's span, so they are right whatever is
// packed meanwhile: the keys decide only how large they are.

const (
	// windowBytes is about the memory that the points of one scan take.
	windowBytes = 2 << 20
	// firstLazyWindowBytes is the size of a series' first window, where the visitor may want no more. They double from there.
	firstLazyWindowBytes = 16 << 10
	// pointBytes is about what a point takes beside its text.
	pointBytes = 32
)

// window is a stretch of one target's span.
type window struct {
	target int
	span   gts.Span
	bytes  int64
}

// ReadOldestFirst is Read with the oldest block of each target first. It ignores read.UpTo, read.Saw and read.Summarized.
func (r *Reader) ReadOldestFirst(ctx context.Context, read Read) error {
	weights := make([][]Weight, len(read.Targets))
	err := r.Weigh(ctx, read.Targets, func(target int, w Weight) { weights[target] = append(weights[target], w) })
	if err != nil {
		return err
	}
	var windows []window
	for i, target := range read.Targets {
		windows = append(windows, cutWindows(i, target.Span, weights[i], read.Lazy)...)
	}

	for len(windows) > 0 {
		n := windowsInOneScan(windows)
		declined, err := r.readWindows(ctx, read, windows[:n])
		if err != nil {
			return err
		}
		last := windows[n-1].target
		windows = windows[n:]
		for declined && len(windows) > 0 && windows[0].target == last {
			windows = windows[1:]
		}
	}
	return nil
}

// cutWindows returns windows that cover a target's span, the oldest first.
func cutWindows(target int, span gts.Span, weights []Weight, lazy bool) []window {
	if span.Empty() {
		return nil
	}
	slices.SortFunc(weights, func(a, b Weight) int { return cmp.Compare(a.From, b.From) })
	limit := int64(windowBytes)
	if lazy {
		limit = firstLazyWindowBytes
	}
	var windows []window
	current := window{target: target, span: span}
	for _, w := range weights {
		if current.bytes >= limit && w.From > current.span.First {
			current.span.Last = w.From - 1
			windows = append(windows, current)
			current = window{target: target, span: gts.Span{First: w.From, Last: span.Last}}
			limit = min(2*limit, windowBytes)
		}
		current.bytes += w.Points*pointBytes + w.TextBytes
	}
	return append(windows, current)
}

// windowsInOneScan returns how many of the first windows can be read together: one of each target, while they fit in memory.
func windowsInOneScan(windows []window) int {
	bytes := windows[0].bytes
	for n := 1; n < len(windows); n++ {
		bytes += windows[n].bytes
		if bytes > windowBytes || windows[n].target == windows[n-1].target {
			return n
		}
	}
	return len(windows)
}

// readWindows reads windows of distinct targets in one scan, and visits their blocks, the oldest first.
// It reports whether the visitor wants no more of the last window's target.
func (r *Reader) readWindows(ctx context.Context, read Read, windows []window) (declined bool, err error) {
	targets := make([]Target, len(windows))
	for i, w := range windows {
		targets[i] = read.Targets[w.target]
		targets[i].Span = w.span
	}
	blocks := make([][]*gts.Points, len(windows))
	err = r.Read(ctx, Read{Targets: targets, Visit: func(i int, block *gts.Points) (bool, error) {
		kept := new(gts.Points)
		kept.AppendAll(block, block.Len())
		blocks[i] = append(blocks[i], kept)
		return true, nil
	}})
	if err != nil {
		return false, err
	}

	for i, w := range windows {
		declined = false
		for _, block := range slices.Backward(blocks[i]) {
			more, err := read.Visit(w.target, block)
			if err != nil {
				return false, err
			}
			if !more {
				declined = true
				break
			}
		}
	}
	return declined, nil
}
