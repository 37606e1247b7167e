package warpscript

import "unsafe"

// sharedBytes is the size from which a string that is held twice is counted once.
const sharedBytes = 128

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
