package matrix

import (
	"encoding/binary"
	"math"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

// TypeName implements warpscript.Object.
func (*Matrix) TypeName() string { return "MATRIX" }

// TypeName implements warpscript.Object.
func (*Vector) TypeName() string { return "VECTOR" }

// Memory implements warpscript.Sized.
func (m *Matrix) Memory() (int, []any) { return 8 * len(m.cells), nil }

// Memory implements warpscript.Sized.
func (v *Vector) Memory() (int, []any) { return 8 * len(v.cells), nil }

// Export implements warpscript.Exported.
func (m *Matrix) Export() any {
	rows := make([]any, m.rows)
	for i := range rows {
		rows[i] = ws.ListOf(m.row(i))
	}
	return ws.NewList(rows...)
}

// Export implements warpscript.Exported.
func (v *Vector) Export() any { return ws.ListOf(v.cells) }

// Key implements warpscript.Keyed.
func (m *Matrix) Key() string {
	key := binary.AppendUvarint(make([]byte, 0, 10+8*len(m.cells)), uint64(m.columns))
	for _, cell := range m.cells {
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(cell+0)) // which makes 0.0 of -0.0
	}
	return string(key)
}

// Key implements warpscript.Keyed.
func (v *Vector) Key() string { return v.asRow().Key() }

// AppendScript implements warpscript.Scripted.
func (m *Matrix) AppendScript(dst []byte, s *ws.Stack) []byte {
	dst = append(dst, "[] "...)
	for i := range m.rows {
		dst = append(appendList(dst, s, m.row(i)), "+! "...)
	}
	return append(dst, "->MAT "...)
}

// AppendScript implements warpscript.Scripted.
func (v *Vector) AppendScript(dst []byte, s *ws.Stack) []byte {
	return append(appendList(dst, s, v.cells), "->VEC "...)
}

func appendList(dst []byte, s *ws.Stack, cells []float64) []byte {
	dst = append(dst, "[] "...)
	for _, cell := range cells {
		s.FitGrowing(len(dst))
		dst = append(gts.AppendDouble(dst, cell), " +! "...)
	}
	return dst
}
