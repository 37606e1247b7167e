package geo

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/wire/wrapper"
	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/codecs"
)

// cellOf reads a geocell, or the start of an HHCode.
func cellOf(s *ws.Stack, v any) cell {
	p, level := codeOf(s, v)
	if number, ok := v.(int64); ok {
		p, level = cell(number).corner(), cell(number).level()
	}
	if level < 1 || level > finest {
		s.Expect("a cell of 1 to 15 digits", v)
	}
	return cellAt(p, level)
}

// pack returns a wrapper that has a point for each cell, with the cell as its tick.
func (sh *Shape) pack() string {
	var encoder wrapper.Encoder
	for _, c := range sh.cells {
		encoder.Add(&gts.Point{Time: int64(c), Value: gts.Bool(true)})
	}
	w := wrapper.Wrapper{Count: encoder.Count(), Encoded: encoder.Bytes()}
	new(wrapper.Compressor).Compress(&w, wrapper.UsualRatio)
	return wrapper.Text().EncodeToString(w.Append(nil))
}

func unpack(s *ws.Stack) {
	var data []byte
	if ws.Is[string](s) {
		var err error
		data, err = wrapper.Text().DecodeString(s.Text("a packed shape"))
		s.Must(err)
	} else {
		data = s.Bytes("a packed shape")
	}
	w, err := wrapper.Parse(data, codecs.Budget(s))
	s.Must(err)
	set := newCellSet(s)
	s.Must(w.Each(codecs.Budget(s), func(p *gts.Point) error {
		if cell(p.Time).level() > 0 {
			set.add(cellOf(s, p.Time))
		}
		return nil
	}))
	pushShape(s, set.cells)
}

// AppendScript appends the packed shape and GEOUNPACK.
func (sh *Shape) AppendScript(dst []byte, _ *ws.Stack) []byte {
	return append(ws.AppendQuoted(dst, sh.pack()), " GEOUNPACK "...)
}

// Key makes shapes of the same cells equal.
func (sh *Shape) Key() string {
	key := make([]byte, 0, 8*sh.Len())
	for _, c := range sh.cells {
		key = binary.BigEndian.AppendUint64(key, uint64(c))
	}
	return string(key)
}

func (sh *Shape) regexp() string {
	if sh.Len() == 0 {
		return "(?!)"
	}
	var text strings.Builder
	cells := slices.SortedFunc(slices.Values(sh.cells), func(a, b cell) int { return cmp.Compare(uint64(a), uint64(b)) })
	for i, c := range cells {
		name := c.String()
		if i == 0 || c.parent() != cells[i-1].parent() {
			text.WriteString("].*|" + name[:len(name)-1] + "[")
		}
		text.WriteByte(name[len(name)-1])
	}
	return text.String()[len("].*|"):] + "].*"
}

func cellFunctions() []ws.Function {
	return []ws.Function{
		{Name: "->GEOCELL", Signature: "prefix:STRING|BYTES → LONG", Help: "Gives the cell of the start of an HHCode, as a number: four bits for how many digits it has, then the digits.",
			Example: "'ab' ->GEOCELL 0x2ab0000000000000 ==", Gives: "[true]", Run: func(s *ws.Stack) {
				if ws.Is[int64](s) {
					s.Expect("the start of an HHCode (STRING or BYTES)", s.Pop())
				}
				s.Push(int64(cellOf(s, s.Pop())))
			}},
		{Name: "GEOCELL->", Signature: "cell:LONG → STRING", Help: "Gives the digits of a cell.",
			Example: "0x2ab0000000000000 GEOCELL->", Gives: `["ab"]`, Run: func(s *ws.Stack) { s.Push(cell(s.Long("a cell")).String()) }},
		{Name: "->GEOSHAPE", Scratch: 1, Signature: "cells:LIST → GEOSHAPE", Help: "Makes a shape of cells, each a number as from ->GEOCELL or the start of an HHCode.",
			Example: "[ 'ab' 'c' ] ->GEOSHAPE TYPEOF", Gives: `["GEOSHAPE"]`, Run: func(s *ws.Stack) {
				set := newCellSet(s)
				for _, item := range s.List("cells").Items {
					set.add(cellOf(s, item))
				}
				pushShape(s, set.cells)
			}},
		{Name: "GEOSHAPE->", Signature: "GEOSHAPE asText:BOOLEAN? → LIST", Help: "Gives the cells of a shape, as numbers or as their digits.",
			Example: "[ 'ab' 'c' ] ->GEOSHAPE true GEOSHAPE->", Gives: `[["c","ab"]]`, Run: func(s *ws.Stack) {
				asText, shape := ws.Optional(s, false), popShape(s)
				s.Alloc(shape.Len(), 48)
				items := make([]any, shape.Len())
				for i, c := range shape.cells {
					if items[i] = int64(c); asText {
						items[i] = c.String()
					}
				}
				s.Push(ws.NewList(items...))
			}},
		{Name: "GEO.REGEXP", Signature: "GEOSHAPE → STRING", Help: "Gives a regular expression that matches the HHCodes in a shape, to select series by a label that holds one.",
			Example: "[ 'ab' 'ac' 'd' ] ->GEOSHAPE GEO.REGEXP", Gives: `["[d].*|a[bc].*"]`, Run: func(s *ws.Stack) { s.Push(popShape(s).regexp()) }},
		{Name: "GEOPACK", Signature: "GEOSHAPE → STRING", Help: "Gives a shape as compact text, for GEOUNPACK.",
			Example: "[ 'ab' ] ->GEOSHAPE GEOPACK TYPEOF", Gives: `["STRING"]`, Run: func(s *ws.Stack) { s.Push(popShape(s).pack()) }},
		{Name: "GEOUNPACK", Scratch: 1, Signature: "packed:STRING|BYTES → GEOSHAPE", Help: "Reads what GEOPACK wrote.",
			Example: "[ 'ab' ] ->GEOSHAPE GEOPACK GEOUNPACK true GEOSHAPE->", Gives: `[["ab"]]`, Run: unpack},
	}
}
