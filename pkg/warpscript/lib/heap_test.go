package lib_test

import (
	"bytes"
	"cmp"
	"context"
	"flag"
	"fmt"
	"regexp"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

var audited = flag.String("functions", "", "a regular expression for the functions that BenchmarkHeapAgainstCharge calls")

// inflatedBytes is about the size to which an argument is blown up.
const inflatedBytes = 2 << 20

// auditor is a Budget that gives what is needed and no more, and compares that with the heap.
type auditor struct {
	// heap returns what the script holds, or more.
	heap func() int64

	mu      sync.Mutex
	charged int64
	// ratio and excess are the most by which the heap has been above what was charged by then.
	ratio  float64
	excess int64
}

func (a *auditor) Resize(_ context.Context, needed, _ int64) (int64, error) {
	held := needed / 9 * 8                     // less the margin that a script adds
	if a.charged > 0 && held > a.charged*5/4 { // it may be a charge for what is there already
		a.compare(a.heap())
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.charged = max(a.charged, held, inflatedBytes)
	return needed, nil
}

func (a *auditor) compare(heap int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.charged > 0 {
		a.ratio = max(a.ratio, float64(heap)/float64(a.charged))
		a.excess = max(a.excess, heap-a.charged)
	}
}

// nth returns a value like v, and for most types another for each n.
func nth(v any, n int) any {
	switch v := v.(type) {
	case int64:
		return v + int64(n)
	case float64:
		return v + float64(n)/1024
	case string:
		return fmt.Sprint(v, n)
	case *ws.List:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = nth(item, n)
		}
		return ws.NewList(items...)
	case *ws.Series:
		g := v.Clone()
		g.Labels = g.Labels.With(gts.Label{Key: "n", Value: fmt.Sprint(n)})
		return g
	}
	return v
}

// longer returns a value like v with far more items, points or text, or nil.
func longer(v any) any {
	switch v := v.(type) {
	case int64:
		return int64(inflatedBytes / 16)
	case string:
		return strings.Repeat(v, inflatedBytes/max(1, len(v)))
	case []byte:
		return bytes.Repeat(v, inflatedBytes/max(1, len(v)))
	case *ws.List:
		if len(v.Items) == 0 {
			return nil
		}
		count := inflatedBytes / 32
		if _, ofSeries := v.Items[0].(*ws.Series); ofSeries {
			count /= 10
		}
		items := make([]any, count)
		for n := range items {
			items[n] = nth(v.Items[n%len(v.Items)], n)
		}
		return &ws.List{Items: items, Vector: v.Vector}
	case *ws.Set:
		if list, ok := longer(ws.NewList(v.Items()...)).(*ws.List); ok {
			return ws.NewSet(list.Items[:len(list.Items)/3]...)
		}
	case *ws.Map:
		m, entries := v.Clone(), v.Entries()
		for n := 0; n < inflatedBytes/100 && len(entries) > 0; n++ {
			m.Put(nth(entries[n%len(entries)].Key, n), entries[n%len(entries)].Value)
		}
		return m
	case *ws.Series:
		g := v.Empty()
		step := max(1, v.Buckets.Span)
		for n := 0; n < inflatedBytes/16 && v.Len() > 0; n++ {
			p := v.At(n % v.Len())
			p.Tick = int64(n+1) * step
			p.Value.Bits ^= uint64(n*7919%1009) * min(p.Value.Bits>>1, 1) // which leaves booleans alone
			g.Append(p)
		}
		if v.Bucketized() {
			g.Buckets = ws.Buckets{Last: int64(g.Len()) * step, Span: step, Count: int64(g.Len())}
		}
		return g
	case *ws.Encoder:
		e := &ws.Encoder{Metadata: v.Metadata}
		var p gts.Point
		for n := 0; n < inflatedBytes/17 && v.Points.Len() > 0; n++ {
			v.Points.Get(n%v.Points.Len(), &p)
			p.Time = int64(n)
			e.Points.Append(&p)
		}
		return e
	}
	return nil
}

// within returns a list like v, in which change has been tried on each list or series, or nil if it took on none.
func within(v any, change func(any) any) any {
	list, ok := v.(*ws.List)
	if !ok {
		return nil
	}
	changed := false
	items := slices.Clone(list.Items)
	for i, item := range items[:min(len(items), 4)] {
		switch item.(type) {
		case *ws.List, *ws.Series:
			if other := change(item); other != nil {
				items[i] = other
				changed = true
			}
		}
	}
	if !changed {
		return nil
	}
	return ws.NewList(items...)
}

func deeper(v any) any {
	return within(v, func(item any) any { return cmp.Or(deeper(item), longer(item)) })
}

func wider(v any) any {
	if g, ok := v.(*ws.Series); ok {
		return longer(ws.NewList(g))
	}
	return within(v, func(item any) any {
		if list, ok := item.(*ws.List); ok {
			return longer(list)
		}
		return wider(item)
	})
}

// inflation is a way to blow up some arguments of a call: the one that lies that far below the top, or with -1 all but numbers.
type inflation struct {
	name    string
	inflate func(any) any
	below   int
}

func inflations() (all []inflation) {
	for below := -1; below < 5; below++ {
		all = append(all, inflation{"longer", longer, below}, inflation{"deeper", deeper, below}, inflation{"wider", wider, below})
	}
	return all
}

func (how inflation) apply(s *ws.Stack) (inflated int) {
	top := s.Top(min(s.Depth(), 5))
	for i := range top {
		_, isNumber := top[i].Long()
		if how.below != len(top)-1-i && (how.below >= 0 || isNumber) {
			continue
		}
		if v := how.inflate(top[i].Any()); v != nil {
			top[i] = ws.SlotOf(v)
			inflated++
		}
	}
	return inflated
}

func liveBytes() int64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// watchHeap makes collections frequent while work runs, and tells see what they find alive.
func watchHeap(work func(), see func(live int64)) {
	defer debug.SetGCPercent(debug.SetGCPercent(5))
	done := make(chan struct{})
	var sampling sync.WaitGroup
	sampling.Go(func() {
		for {
			see(liveBytes())
			select {
			case <-done:
				return
			case <-time.After(200 * time.Microsecond):
			}
		}
	})
	work()
	close(done)
	sampling.Wait()
}

// call is the first call of a function in its example, with inflated arguments.
type call struct {
	function *ws.Function
	how      inflation
}

// prepare returns a stack on which the function is to be applied next, or nil if there is nothing to inflate.
func (c call) prepare(ctx context.Context, env ws.Env) *ws.Stack {
	env.Limits.Time = time.Second / 2
	env.Limits.Memory = 16 * inflatedBytes
	s := ws.NewStack(ctx, &env)
	reached := false
	env.Called = func(f *ws.Function) {
		if f == c.function {
			reached = true
			s.Jump(ws.Stop, 0)
		}
	}
	_ = s.Run(exampleOf(c.function))
	env.Called = nil
	inflated := 0
	if reached {
		_ = s.Do(func() { inflated = c.how.apply(s) })
	}
	if inflated == 0 || (c.how.below < 0 && inflated == 1) {
		return nil
	}
	return s
}

// apply applies the function under an auditor.
func (c call) apply(s *ws.Stack, a *auditor) {
	s.Budget = a
	_ = s.Do(func() {
		arguments := slices.Clone(s.Top(s.Depth()))
		s.Fit(129 << 10) // just more than a script has without asking, so it is measured
		s.Apply(c.function)
		a.compare(a.heap())
		runtime.KeepAlive(arguments)
	})
	a.compare(a.heap())
	*s = ws.Stack{} // its stopped timer may keep it alive for a while
}

// audit returns an auditor that has seen the call, or an empty one if the ratio is surely below tolerated.
func (c call) audit(ctx context.Context, env ws.Env, tolerated float64) *auditor {
	s := c.prepare(ctx, env)
	if s == nil {
		return new(auditor)
	}
	before := allocated()
	rough := &auditor{heap: func() int64 { return inflatedBytes + int64(allocated()-before) }}
	if c.apply(s, rough); rough.excess < int64((tolerated-1)*inflatedBytes) {
		return new(auditor)
	}

	runtime.GC()
	runtime.GC() // which empties the pools
	base := liveBytes()
	exact := &auditor{heap: func() int64 {
		runtime.GC()
		return liveBytes() - base
	}}
	if s = c.prepare(ctx, env); s != nil { // which may depend on chance or the clock
		runtime.GC()
		watchHeap(func() { c.apply(s, exact) }, func(live int64) { exact.compare(live - base) })
	}
	return exact
}

// BenchmarkHeapAgainstCharge calls every function with very large arguments, and reports those whose live heap grew far beyond
// what they had charged: by so much could a script overrun its limit. It takes minutes, and is exact only with
// GODEBUG=gcstoptheworld=2.
func BenchmarkHeapAgainstCharge(b *testing.B) {
	const tolerated = 1.5
	library := lib.Standard()
	env := newRunner(b, library).Env
	for _, family := range library.Families() {
		b.Run(family.Name, func(b *testing.B) {
			worstOfAll := 0.0
			for _, f := range family.Functions {
				if f.Unlisted || !regexp.MustCompile(*audited).MatchString(f.Name) {
					continue
				}
				var worstHow inflation
				worst := new(auditor)
				for _, how := range inflations() {
					c := call{function: library.Lookup(f.Name), how: how}
					if a := c.audit(b.Context(), env, tolerated); a.ratio > worst.ratio {
						worst, worstHow = a, how
					}
				}
				if worst.ratio > tolerated {
					fmt.Printf("%s: %.1f times its charge, and %.1f arguments too much, with %s ones at %d\n",
						f.Name, worst.ratio, float64(worst.excess)/inflatedBytes, worstHow.name, worstHow.below)
				}
				worstOfAll = max(worstOfAll, worst.ratio)
			}
			b.ReportMetric(worstOfAll, "heap/charge")
		})
	}
}
