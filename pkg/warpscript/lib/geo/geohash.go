package geo

import (
	"maps"
	"slices"
	"strings"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

const (
	geohashDigits = "0123456789bcdefghjkmnpqrstuvwxyz"
	geohashLength = 12
)

// transposed turns an HHCode into the bits of a geohash, where the longitude comes first, and back.
func transposed(p gts.Position) gts.Position {
	y, x := p.Split()
	return gts.Interleave(x, y)
}

func geohashText(bits gts.Position, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = geohashDigits[bits>>(59-5*i)&31]
	}
	return string(text)
}

// geohashBits reads the first twelve letters of a geohash, and says how many bits they make.
func geohashBits(s *ws.Stack, text string) (bits gts.Position, n int) {
	for _, letter := range strings.ToLower(text[:min(len(text), geohashLength)]) {
		digit := strings.IndexRune(geohashDigits, letter)
		if digit < 0 {
			s.Expect("a geohash", text)
		}
		bits, n = bits|gts.Position(digit)<<(59-n), n+5
	}
	return bits, n
}

// extend calls visit with each way of making a prefix of n bits up to a multiple of step, and with that number of steps.
func extend(prefix gts.Position, n, step int, visit func(bits gts.Position, steps int)) {
	steps := max(1, (n+step-1)/step)
	for tail := range gts.Position(1) << (steps*step - n) {
		visit(prefix|tail<<(64-steps*step), steps)
	}
}

func geohashesOf(s *ws.Stack, shape *Shape) *ws.List {
	s.Alloc(shape.Len(), 2048)
	hashes, children := map[string]bool{}, map[string]int{}
	for _, c := range shape.cells {
		s.Tick()
		extend(transposed(c.corner()), 4*c.level(), 5, func(bits gts.Position, length int) {
			if hash := geohashText(bits, length); !hashes[hash] {
				hashes[hash] = true
				children[hash[:length-1]]++
			}
		})
	}
	set := ws.NewSet()
	for _, hash := range slices.Sorted(maps.Keys(hashes)) {
		if parent := hash[:len(hash)-1]; children[parent] == len(geohashDigits) && parent != "" {
			hash = parent
		}
		s.Tick()
		set.Add(hash)
	}
	return ws.NewList(set.Items()...)
}

func geohashFunctions() []ws.Function {
	return []ws.Function{
		{Name: "->GEOHASH", Signature: "lat:DOUBLE lon:DOUBLE → STRING | hhcode:LONG → STRING | GEOSHAPE → LIST", Help: "Gives the geohash of a place, or geohashes that make up a shape.",
			Example: "57.64911 10.40744 ->GEOHASH", Gives: `["u4pruydqqvj8"]`, Run: func(s *ws.Stack) {
				switch top := s.Pop().(type) {
				case *Shape:
					s.Push(geohashesOf(s, top))
				case int64:
					s.Push(geohashText(transposed(gts.Position(top)), geohashLength))
				case float64:
					s.Push(geohashText(transposed(encode(ws.Arg[float64](s, "a latitude (DOUBLE)"), top)), geohashLength))
				default:
					s.Expect("a longitude (DOUBLE), an HHCode (LONG) or a shape", top)
				}
			}},
		{Name: "GEOHASH->", Signature: "geohash:STRING → lat:DOUBLE lon:DOUBLE | geohash:STRING asText:BOOLEAN → STRING|LONG | LIST → GEOSHAPE",
			Help:    "Gives the south-west corner of a geohash, in degrees or as an HHCode, or the shape of a list of geohashes.",
			Example: "'u' GEOHASH->", Gives: "[0.0,45.0]", Run: func(s *ws.Stack) {
				if ws.Is[*ws.List](s) {
					set := newCellSet(s)
					for _, item := range s.List("geohashes").Items {
						prefix, n := geohashBits(s, ws.As[string](s, item, "a list of geohashes"))
						extend(prefix, n, 4, func(bits gts.Position, level int) { set.add(cellAt(transposed(bits), level)) })
					}
					pushShape(s, merged(set.cells))
					return
				}
				asCode, asText := ws.Is[bool](s), ws.Optional(s, false)
				bits, _ := geohashBits(s, s.Text("a geohash"))
				if p := transposed(bits); asText {
					s.Push(hexOf(p))
				} else if asCode {
					s.Push(int64(p))
				} else {
					pushLatLon(s, p)
				}
			}},
	}
}
