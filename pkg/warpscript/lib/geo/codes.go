package geo

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"strconv"
	"strings"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

// encode is gts.PositionOf for any numbers: NaN is row or column 0.
func encode(lat, lon float64) gts.Position {
	return positionAt(ws.Truncate(math.Floor((lat+90)/(180.0/gridSize))), ws.Truncate(math.Floor((lon+180)/(360.0/gridSize))))
}

// codeOf reads an HHCode, or the start of one, and says how many digits it has.
func codeOf(s *ws.Stack, v any) (p gts.Position, digits int) {
	switch v := v.(type) {
	case int64:
		return gts.Position(v), 16
	case []byte:
		if len(v) <= 8 {
			return codeOf(s, hex.EncodeToString(v))
		}
	case string:
		if code, err := strconv.ParseUint("0"+v, 16, 64); err == nil && len(v) <= 16 {
			return gts.Position(code << (64 - 4*len(v))), len(v)
		}
	}
	s.Expect("an HHCode: a LONG, up to 16 hexadecimal digits or up to 8 bytes", v)
	return 0, 0
}

func pushLatLon(s *ws.Stack, p gts.Position) {
	lat, lon := p.LatLon()
	s.Push(lat, lon)
}

func toCode(asText, orNone bool) func(*ws.Stack) {
	return func(s *ws.Stack) {
		lon, lat := s.Double("a longitude"), s.Double("a latitude")
		p := encode(lat, lon)
		if orNone && math.IsNaN(lat) != math.IsNaN(lon) {
			s.Failf("expects the latitude and the longitude both to be NaN, or neither")
		} else if orNone && math.IsNaN(lat) {
			p = ws.NoPosition
		}
		if asText {
			s.Push(hexOf(p))
		} else {
			s.Push(int64(p))
		}
	}
}

func codeFunctions() []ws.Function {
	const pair, code = "lat:NUMBER lon:NUMBER", "hhcode:LONG|STRING|BYTES"
	return []ws.Function{
		{Name: "->HHCODE", Signature: pair + " → STRING", Help: "Gives the HHCode of a place, in 16 hexadecimal digits. Each digit names one of the 16 parts of the cell before it.",
			Example: "45 90 ->HHCODE", Gives: `["f000000000000000"]`, Run: toCode(true, false)},
		{Name: "->HHCODELONG", Signature: pair + " → LONG", Help: "Gives the HHCode of a place as a number.",
			Example: "-90 0 ->HHCODELONG", Gives: "[4611686018427387904]", Run: toCode(false, false)},
		{Name: "->GTSHHCODE", Signature: pair + " → STRING", Help: "Is ->HHCODE, and for two NaNs gives the code of a point without a position.",
			Example: "NaN NaN ->GTSHHCODE", Gives: `["0145014501450145"]`, Run: toCode(true, true)},
		{Name: "->GTSHHCODELONG", Signature: pair + " → LONG", Help: "Is ->GTSHHCODE, as a number.",
			Example: "NaN NaN ->GTSHHCODELONG", Gives: "[91480763316633925]", Run: toCode(false, true)},
		{Name: "HHCODE->", Signature: code + " → lat:DOUBLE lon:DOUBLE", Help: "Gives the south-west corner of an HHCode's cell.",
			Example: "'f' HHCODE->", Gives: "[90.0,45.0]", Run: func(s *ws.Stack) {
				p, _ := codeOf(s, s.Pop())
				pushLatLon(s, p)
			}},
		{Name: "GTSHHCODE->", Signature: code + " → lat:DOUBLE lon:DOUBLE", Help: "Is HHCODE->, and gives two NaNs for the code of a point without a position.",
			Example: "'0145014501450145' GTSHHCODE->", Gives: "[NaN,NaN]", Run: func(s *ws.Stack) {
				p, _ := codeOf(s, s.Pop())
				s.Push(ws.Point{Position: p}.Fields()[1:3]...)
			}},
		{Name: "HHCODE.BBOX", Signature: code + " resolution:LONG? → south:DOUBLE west:DOUBLE north:DOUBLE east:DOUBLE", Help: "Gives the first and last positions of an HHCode's cell.",
			Example: "'c' HHCODE.BBOX", Gives: "[89.99999991618097,44.999999958090484,0.0,0.0]", Run: func(s *ws.Stack) {
				_, y, x, bits := popSquare(s)
				rest := int64(gridSize>>bits - 1)
				s.Push(latitude(y&^rest), longitude(x&^rest), latitude(y|rest), longitude(x|rest))
			}},
		{Name: "HHCODE.CENTER", Signature: code + " resolution:LONG? → lat:DOUBLE lon:DOUBLE", Help: "Gives the middle of an HHCode's cell.",
			Example: "'c' HHCODE.CENTER", Gives: "[45.0,22.5]", Run: func(s *ws.Stack) {
				_, y, x, bits := popSquare(s)
				side := int64(gridSize >> bits)
				s.Push(latitude(y&-side+side/2), longitude(x&-side+side/2))
			}},
		{Name: "HAVERSINE", Signature: "lat1:NUMBER lon1:NUMBER lat2:NUMBER lon2:NUMBER → DOUBLE", Help: "Gives the metres between two places along a great circle, on a sphere of radius 6,371 km.",
			Example: "0 0 0 90 HAVERSINE ROUND", Gives: "[10007543]", Run: func(s *ws.Stack) {
				lon2, lat2, lon1, lat1 := s.Double("a longitude"), s.Double("a latitude"), s.Double("a longitude"), s.Double("a latitude")
				s.Push(earthRadius * centralAngle(lat1, lon1, lat2, lon2))
			}},
	}
}

// popSquare pops an HHCode and perhaps a resolution. It returns the code as given, its row and column, and the resolution.
func popSquare(s *ws.Stack) (given any, y, x, bits int64) {
	given = s.Pop()
	bits, overridden := ws.ToLong(given)
	if overridden && (bits < 0 || bits > 32) {
		s.Expect("a resolution from 0 to 32, which must follow an HHCode that is a LONG", given)
	} else if overridden {
		given = s.Pop()
	}
	p, digits := codeOf(s, given)
	if !overridden {
		bits = 2 * int64(digits)
	}
	row, column := p.Split()
	return given, int64(row), int64(column), bits
}

func neighbourFunctions() (all []ws.Function) {
	for _, way := range []struct {
		name        string
		north, east int64
		gives       string
	}{
		{"NORTH", 1, 0, "c9"}, {"SOUTH", -1, 0, "c1"}, {"EAST", 0, 1, "c6"}, {"WEST", 0, -1, "c2"},
		{"NORTH.EAST", 1, 1, "cc"}, {"NORTH.WEST", 1, -1, "c8"}, {"SOUTH.EAST", -1, 1, "c4"}, {"SOUTH.WEST", -1, -1, "c0"},
	} {
		all = append(all, ws.Function{
			Name: "HHCODE." + way.name, Signature: "hhcode:LONG|STRING|BYTES resolution:LONG? → LONG|STRING|BYTES",
			Help:    "Gives the HHCode one cell to the " + strings.ToLower(strings.ReplaceAll(way.name, ".", "-")) + ", in the same form. A LONG needs the resolution.",
			Example: "'c3' HHCODE." + way.name, Gives: `["` + way.gives + `"]`, Run: func(s *ws.Stack) {
				given, y, x, bits := popSquare(s)
				p := positionAt(y+way.north*(gridSize>>bits), x+way.east*(gridSize>>bits))
				switch given.(type) {
				case string:
					s.Push(hexOf(p)[:bits/2])
				case []byte:
					s.Push(binary.BigEndian.AppendUint64(nil, uint64(p)))
				default:
					s.Push(int64(p))
				}
			}})
	}
	return all
}
