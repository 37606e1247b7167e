package warpscript

import (
	"context"
	"runtime/metrics"
	"time"
	"unsafe"
)

const (
	// checkEvery is how often a running script looks at its time and its memory.
	checkEvery = 5 * time.Millisecond
	// pinnedArguments is how many of the values that a function pops still count as the script's memory.
	pinnedArguments = 8
	slotBytes       = int(unsafe.Sizeof(Slot{}))
	// scratchDepth reaches the series in a list of series in a list of parameters.
	scratchDepth = 2
	// These give the room that a script asks its Budget for beyond what it holds: see spareFor.
	leastSpare         = 128 << 10
	usualSpare         = 16 << 20
	sparePerCollection = 256
	// leastChurn is how much the process may always allocate between two measures of a script, if its limit allows.
	leastChurn = 2 << 20
)

// Budget is memory that a script shares with other work.
type Budget interface {
	// Resize makes the script's share wanted bytes if that takes no waiting, and otherwise needed bytes or more, for which
	// it may wait. It returns the size of the share. Its error ends the script.
	Resize(ctx context.Context, needed, wanted int64) (int64, error)
}

// memory is an estimate of what a script holds. Measuring that takes a walk over all its values, so it is done only when
// the script seems to have outgrown its share, or the process has allocated enough for that to be possible.
type memory struct {
	measured  int64
	allocated uint64 // by the process, at that time
	// collections is how many collections and series it held then.
	collections int
	// share is what the Budget has given.
	share int64
	// fitted is the most that the running function has asked Fit about, which the share must go on covering.
	fitted int64
	// scratch is what the running function has been charged for its Scratch, less what it has kept since.
	scratch int
}

func allocatedByProcess() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// Tick ends the script if it is past its time or its memory, or its caller has gone.
func (s *Stack) Tick() {
	if s.due.Load() {
		s.check()
	}
}

func (s *Stack) check() {
	s.due.Store(false)
	s.checks++
	s.timer.Reset(checkEvery)
	s.checkContext()
	churn := min(max(s.allowed()-s.measured, leastChurn), s.Limits.Memory/8)
	if allocatedByProcess()-s.allocated > uint64(churn) {
		s.measure(0)
	}
}

// allowed returns how much the script may seem to hold before it is measured.
func (s *Stack) allowed() int64 {
	if s.Budget == nil {
		return s.Limits.Memory
	}
	return min(max(s.share, leastSpare), s.Limits.Memory)
}

// spareFor returns how much room a script wants to have left, if it holds that many bytes in that many collections and series.
// It is in proportion to both, so that measuring costs a fraction of what allocating does.
func spareFor(held int64, collections int) int64 {
	return max(leastSpare, min(4*held, usualSpare), held/2, int64(collections)*sparePerCollection)
}

// resizeShare has the Budget cover what the script holds.
func (s *Stack) resizeShare(held int64, collections int) {
	needed := min(held+held/8, s.Limits.Memory)
	wanted := min(held+spareFor(held, collections), s.Limits.Memory)
	share, err := s.Budget.Resize(s.ctx, needed, wanted)
	if err != nil {
		s.checkContext()
		panic(&Error{Message: "is stopped: " + err.Error(), Cause: err, Fatal: true})
	}
	s.share = share
}

func (s *Stack) checkContext() {
	if s.ctx.Err() != nil {
		s.due.Store(true)
		panic(&Error{Message: "is stopped: " + context.Cause(s.ctx).Error(), Cause: context.Cause(s.ctx), Fatal: true})
	}
}

// Nest is Tick for a recursion over values, which it fails past a depth.
func (s *Stack) Nest(depth int) {
	if s.Tick(); depth > MaxNesting {
		s.Failf("is given a value that nests deeper than the limit of %d, or holds itself", MaxNesting)
	}
}

// Alloc ends the script unless it has room for n things of a size. They count until the function returns.
func (s *Stack) Alloc(n, size int) {
	if n < 0 || size < 0 || (size > 0 && int64(n) > s.Limits.Memory/int64(size)) {
		s.outOfMemory()
	}
	s.Fit(n * size)
	s.making += int64(n * size)
}

// Fit ends the script unless it has room for that many bytes. They do not count afterwards, so it is for
// something that is asked about again and again, or is the last that a function makes.
func (s *Stack) Fit(bytes int) {
	s.fitted = max(s.fitted, int64(bytes))
	if s.Tick(); s.measured+s.making+int64(bytes) > s.allowed() {
		s.measure(int64(bytes))
	}
}

// FitGrowing is Fit for a slice or a builder that is about to be that long. While append moves it, or it is copied
// into a string, it is there twice, and one of the two is up to a quarter larger.
func (s *Stack) FitGrowing(bytes int) { s.Fit(growing(bytes)) }

func growing(bytes int) int { return 2*bytes + bytes/4 }

// FitAppend is Fit for the array to which append will move a slice, if it must to take more items. The slice is one that counts already.
func FitAppend[T any](s *Stack, slice []T, more int) {
	if len(slice)+more <= cap(slice) {
		return
	}
	var item T
	size := int(unsafe.Sizeof(item))
	grown := max(len(slice)+more, cap(slice)+cap(slice)/4)
	s.Fit(grown * size)
	s.measured += int64((grown - cap(slice)) * size)
}

// Allocated returns what the functions in progress have called Alloc for.
func (s *Stack) Allocated() int { return int(s.making) }

// Room returns about how many bytes the script may still take.
func (s *Stack) Room() int { return int(max(0, s.Limits.Memory-s.measured-s.making)) }

// Keep counts a value that a function holds on to, such as one that a macro has returned, until it returns.
func (s *Stack) Keep(v any) {
	m := meter{limit: s.Limits.Memory}
	m.add(v)
	bytes := int(m.finish())
	prepaid := min(bytes, s.scratch)
	s.scratch -= prepaid
	s.Alloc(1, bytes-prepaid)
}

// Hold counts a value as the script's until the function returns, whatever is added to it meanwhile.
func (s *Stack) Hold(v any) { s.pinned = append(s.pinned, v) }

func (s *Stack) pin(v any) {
	switch v.(type) {
	case longTag, doubleTag, bool, nil, *Macro:
	default:
		if len(s.pinned)-s.pinBase < pinnedArguments {
			s.pinned = append(s.pinned, v)
			s.chargeScratch(v)
		}
	}
}

// chargeScratch charges the running function's Scratch for an argument. Any function has room to copy a text once.
func (s *Stack) chargeScratch(argument any) {
	if st := s.statement; st != nil && st.Function != nil && st.Function.Scratch > 0 {
		bytes := st.Function.Scratch * s.workingBytes(argument, scratchDepth)
		s.Alloc(bytes, 1)
		s.scratch += bytes
	} else if text, ok := argument.(string); ok && len(text) > leastSpare {
		s.Fit(len(text))
	}
}

// workingBytes returns the size of what a function has in hand as it goes through a value: of a list, its items and the
// largest of them, down to a depth.
func (s *Stack) workingBytes(v any, depth int) int {
	switch v := v.(type) {
	case string:
		return len(v)
	case []byte:
		return len(v)
	case *Series:
		return 8*(len(v.Ticks)+len(v.Bits)+len(v.Positions)+len(v.Elevations)) + 16*len(v.Texts)
	case *Encoder:
		return len(v.Points.Blob) + 17*v.Points.Len() + 8*(len(v.Points.Positions)+len(v.Points.Elevations))
	case *Map:
		return entryBytes * v.Len()
	case *Set:
		return entryBytes * v.Len()
	case *List:
		largest := 0
		for i := 0; i < len(v.Items) && depth > 0; i++ {
			s.Tick()
			largest = max(largest, s.workingBytes(v.Items[i], depth-1))
		}
		return itemBytes*len(v.Items) + largest
	case Sized:
		bytes, _ := v.Memory()
		return bytes
	}
	return 0
}

func (s *Stack) outOfMemory() {
	fatalf("needs more memory than the limit of %d MiB", s.Limits.Memory>>20)
}

func (s *Stack) measure(wanted int64) {
	s.settle()
	// Any push may move the stack, so it counts as it would for FitGrowing.
	m := meter{limit: s.Limits.Memory, bytes: int64(growing(cap(s.values)*slotBytes) + len(s.Problems)*256 + len(s.Elapsed)*8)}
	m.seen = make(map[unsafe.Pointer]struct{}, s.collections)
	for _, v := range s.values {
		m.add(v.ref)
	}
	for name, v := range s.Variables {
		m.add(name, v.ref)
	}
	for _, v := range s.Registers {
		m.add(v.ref)
	}
	for name, f := range s.Defined {
		m.add(name, f)
	}
	for name, value := range s.Headers {
		m.add(name, value)
	}
	for _, state := range s.states {
		m.add(state)
	}
	if s.Exports != nil {
		m.add(s.Exports)
	}
	m.add(s.pinned...)
	s.measured = m.finish()
	s.collections = len(m.seen)
	s.allocated = allocatedByProcess()
	held := s.measured + s.making + wanted
	if held > s.Limits.Memory {
		s.outOfMemory()
	}
	if s.Budget != nil {
		s.resizeShare(s.measured+s.making+s.fitted, s.collections)
	}
}
