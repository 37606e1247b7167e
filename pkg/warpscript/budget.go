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
	// sharedBytes is the size from which a string that is held twice is counted once.
	sharedBytes = 128
)

// memory is an estimate of what a script holds. Measuring that takes a walk over all its values, so it is done only
// once the process has allocated an eighth of the limit since the last time, which bounds what the script can have added.
type memory struct {
	measured  int64
	allocated uint64 // by the process, at that time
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
	if s.checkContext(); allocatedByProcess()-s.allocated > uint64(s.Limits.Memory/8) {
		s.measure(0)
	}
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

// Fit ends the script unless it has room for that many bytes. It is for something that grows, and is asked about again and again.
func (s *Stack) Fit(bytes int) {
	if s.Tick(); s.measured+s.making+int64(bytes) > s.Limits.Memory {
		s.measure(int64(bytes))
	}
}

// Room returns about how many bytes the script may still take.
func (s *Stack) Room() int { return int(max(0, s.Limits.Memory-s.measured-s.making)) }

// Keep counts a value that a function holds on to, such as one that a macro has returned, until it returns.
func (s *Stack) Keep(v any) {
	m := meter{limit: s.Limits.Memory}
	m.add(v)
	s.Alloc(1, int(m.finish()))
}

// Hold counts a value as the script's until the function returns, whatever is added to it meanwhile.
func (s *Stack) Hold(v any) { s.pinned = append(s.pinned, v) }

func (s *Stack) pin(v any) {
	switch v.(type) {
	case longTag, doubleTag, bool, nil, *Macro:
	default:
		if len(s.pinned)-s.pinBase < pinnedArguments {
			s.pinned = append(s.pinned, v)
		}
	}
}

func (s *Stack) outOfMemory() {
	fatalf("needs more memory than the limit of %d MiB", s.Limits.Memory>>20)
}

func (s *Stack) measure(wanted int64) {
	s.settle()
	m := meter{limit: s.Limits.Memory, bytes: int64(cap(s.values)*24 + len(s.Problems)*256 + len(s.Elapsed)*8)}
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
	if s.measured, s.allocated = m.finish(), allocatedByProcess(); s.measured+s.making+wanted > s.Limits.Memory {
		s.outOfMemory()
	}
}

// meter adds up the memory of values, each once, until they are past a limit.
type meter struct {
	bytes, limit int64
	seen         map[any]bool
	pending      []any
}

func (m *meter) first(identity any) bool {
	if m.seen == nil {
		m.seen = map[any]bool{}
	} else if m.seen[identity] {
		return false
	}
	m.seen[identity] = true
	return true
}

func (m *meter) addBytes(data *byte, n int) {
	type stretch struct {
		data *byte
		n    int
	}
	if n < sharedBytes || m.first(stretch{data, n}) {
		m.bytes += 16 + int64(n)
	}
}

func (m *meter) add(values ...any) {
	for _, v := range values {
		switch v := v.(type) {
		case int64, float64:
			m.bytes += 8
		case string:
			m.addBytes(unsafe.StringData(v), len(v))
		case []byte:
			m.addBytes(unsafe.SliceData(v), len(v))
		case *Function:
			if v != nil && v.macro != nil {
				m.add(v.macro)
			}
		case *List, *Map, *Set, *Macro, *Series, *Encoder, Sized:
			if m.first(v) {
				m.pending = append(m.pending, v)
			}
		}
	}
}

func (m *meter) finish() int64 {
	for len(m.pending) > 0 && m.bytes <= m.limit {
		last := m.pending[len(m.pending)-1]
		m.pending, m.bytes = m.pending[:len(m.pending)-1], m.bytes+48
		switch v := last.(type) {
		case *List:
			m.bytes += 16 * int64(cap(v.Items))
			m.add(v.Items...)
		case *Set:
			m.add(&v.members)
		case *Map:
			m.bytes += 256 + 80*int64(len(v.entries))
			for _, e := range v.entries {
				m.add(e.Key, e.Value)
			}
		case *Macro:
			m.bytes += 56 * int64(len(v.Statements))
			for i := range v.Statements {
				m.add(v.Statements[i].Value.ref, v.Statements[i].Function)
			}
		case *Series:
			m.addMetadata(&v.Metadata)
			m.bytes += 8 * int64(24+cap(v.Ticks)+cap(v.Bits)+cap(v.Positions)+cap(v.Elevations))
			for _, text := range v.Texts {
				m.addBytes(unsafe.StringData(text), len(text))
			}
		case *Encoder:
			m.addMetadata(&v.Metadata)
			m.bytes += int64(200 + cap(v.Points.Blob) + 17*cap(v.Points.Times) + 8*cap(v.Points.Positions) + 8*cap(v.Points.Elevations))
		case Sized:
			bytes, holds := v.Memory()
			m.bytes += int64(bytes)
			m.add(holds...)
		}
	}
	return m.bytes
}

func (m *meter) addMetadata(md *Metadata) {
	m.addBytes(unsafe.StringData(md.Class), len(md.Class))
	m.bytes += 32 * int64(len(md.Labels)+len(md.Attributes))
	for _, l := range md.Labels {
		m.addBytes(unsafe.StringData(l.Value), len(l.Value))
	}
	for _, l := range md.Attributes {
		m.addBytes(unsafe.StringData(l.Value), len(l.Value))
	}
}
