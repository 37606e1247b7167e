package warpscript

import (
	"reflect"
	"unsafe"
)

const (
	// sharedBytes is the size from which a string that is held twice is counted once.
	sharedBytes = 128
	// itemBytes and entryBytes are about what an item takes in a list, and an entry in a map or a set.
	itemBytes, entryBytes = 16, 80
	// seenBytes is what a meter itself takes for each value that it must not count twice.
	seenBytes = 24
	// meterDepth is how deep a meter recurses. What lies deeper waits in a list.
	meterDepth = 64
)

// meter adds up the memory of values, each once, until they are past a limit.
type meter struct {
	bytes, limit int64
	depth        int
	pending      []any
	// Values of the basic types, which may be very many, are known by their address alone.
	seen      map[unsafe.Pointer]struct{}
	stretches map[stretch]struct{}
	objects   map[Sized]struct{}
}

// stretch is the memory of a string or of bytes.
type stretch struct {
	data *byte
	n    int
}

// isFirst adds a key to a set, and reports whether it is new there.
func isFirst[K comparable](set *map[K]struct{}, key K) bool {
	if *set == nil {
		*set = map[K]struct{}{}
	}
	before := len(*set)
	(*set)[key] = struct{}{}
	return len(*set) > before
}

func (m *meter) addBytes(data *byte, n int) {
	if n < sharedBytes || isFirst(&m.stretches, stretch{data, n}) {
		m.bytes += 16 + int64(n)
	}
}

func (m *meter) add(values ...any) {
	for _, v := range values {
		if m.bytes > m.limit {
			return
		}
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
		case *List, *Map, *Set, *Macro, *Series, *Encoder:
			if isFirst(&m.seen, reflect.ValueOf(v).UnsafePointer()) {
				m.enter(v)
			}
		case Sized:
			if isFirst(&m.objects, v) {
				m.enter(v)
			}
		}
	}
}

// enter counts a value that has not been seen before, now or else in finish.
func (m *meter) enter(v any) {
	if m.depth == meterDepth {
		m.pending = append(m.pending, v)
		return
	}
	m.depth++
	m.addContents(v)
	m.depth--
}

func (m *meter) finish() int64 {
	for len(m.pending) > 0 && m.bytes <= m.limit {
		last := m.pending[len(m.pending)-1]
		m.pending = m.pending[:len(m.pending)-1]
		m.addContents(last)
	}
	return m.bytes
}

func (m *meter) addContents(v any) {
	m.bytes += 32 + seenBytes
	switch v := v.(type) {
	case *List:
		m.bytes += itemBytes * int64(cap(v.Items))
		m.add(v.Items...)
	case *Set:
		m.addEntries(&v.members)
	case *Map:
		m.addEntries(v)
	case *Macro:
		m.bytes += 56 * int64(len(v.Statements))
		for i := range v.Statements {
			m.add(v.Statements[i].Value.ref, v.Statements[i].Function)
		}
	case *Series:
		m.addMetadata(&v.Metadata)
		m.bytes += 8 * int64(32+cap(v.Ticks)+cap(v.Bits)+cap(v.Positions)+cap(v.Elevations))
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

func (m *meter) addEntries(v *Map) {
	m.bytes += 256 + entryBytes*int64(len(v.entries))
	for _, e := range v.entries {
		m.add(e.Key, e.Value)
	}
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
