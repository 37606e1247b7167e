package lists

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/dchest/siphash"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func mapFunctions() []ws.Function {
	return []ws.Function{
		{Name: "KEYLIST", Signature: "MAP → LIST", Help: "Gives the keys of a map.",
			Example: "{ 'b' 1 'a' 2 } KEYLIST", Gives: `[["b","a"]]`, Run: func(s *ws.Stack) { s.Push(ws.NewList(s.Map("a map").Keys()...)) }},
		{Name: "VALUELIST", Signature: "MAP → LIST", Help: "Gives the values of a map.",
			Example: "{ 'b' 1 'a' 2 } VALUELIST", Gives: "[[1,2]]", Run: func(s *ws.Stack) { s.Push(ws.NewList(valuesOf(s.Map("a map"))...)) }},
		{Name: "CONTAINSKEY", Signature: "MAP key → MAP BOOLEAN", Help: "Says whether a map, which stays on the stack, has a key.",
			Example: "{ 'a' 1 } 'a' CONTAINSKEY", Gives: `[true,{"a":1}]`, Run: func(s *ws.Stack) {
				key, m := s.Pop(), s.Map("a map")
				_, found := m.Get(key)
				s.Push(m, found)
			}},
		{Name: "CONTAINSVALUE", Signature: "MAP value → MAP BOOLEAN", Help: "Says whether a map, which stays on the stack, has a value.",
			Example: "{ 'a' 1 } 2 CONTAINSVALUE", Gives: `[false,{"a":1}]`, Run: func(s *ws.Stack) {
				wanted, m := s.Pop(), s.Map("a map")
				s.Push(m, slices.ContainsFunc(valuesOf(m), equalTo(s, wanted)))
			}},
		{Name: "MAPID", Scratch: 1, Signature: "MAP → STRING", Help: "Gives a fingerprint, in the form of a UUID, of a map's keys and values as text, whatever their order.",
			Example: "{ 'a' 1 } MAPID", Gives: `["533ae24c-a97a-da1b-2262-df1690ce4c0e"]`, Run: fingerprint},
		{Name: "SUBMAP", Signature: "MAP keys:LIST → MAP", Help: "Gives the entries of a map that have those keys, in the map's order.",
			Example: "{ 'a' 1 'b' 2 } [ 'b' 'c' ] SUBMAP", Gives: `[{"b":2}]`, Run: func(s *ws.Stack) {
				keys := addAll(s, ws.NewSet(), s.List("keys").Items)
				s.Alloc(keys.Len(), entryBytes)
				s.Push(putAll(s, ws.NewMap(), slices.DeleteFunc(s.Map("a map").Entries(), func(e ws.Entry) bool { s.Tick(); return !keys.Has(e.Key) })))
			}},
	}
}

func valuesOf(m *ws.Map) []any {
	values := make([]any, 0, m.Len())
	for _, e := range m.Entries() {
		values = append(values, e.Value)
	}
	return values
}

// fingerprint is two of Warp 10's label ids, under the keys that it fixes for MAPID.
func fingerprint(s *ws.Stack) {
	texts := map[string]string{}
	for _, e := range s.Map("a map").Entries() {
		if e.Key == nil || e.Value == nil {
			s.Expect("a map without NULL", nil)
		}
		key, value := s.ToText(e.Key), s.ToText(e.Value)
		s.Alloc(len(key)+len(value), 1)
		texts[key] = value
	}
	high, low := labelsID(s, texts, 0x39A9DD7D71B64E3C, 0xA14C3749DCAAB408), labelsID(s, texts, 0xB5BBEC1071A64C48, 0xB872C16B37A07597)
	s.Push(fmt.Sprintf("%08x-%04x-%04x-%04x-%012x", high>>32, uint16(high>>16), uint16(high), low>>48, low&(1<<48-1)))
}

func labelsID(s *ws.Stack, texts map[string]string, k0, k1 uint64) uint64 {
	hash := func(data []byte) int64 { // of the data followed by its mirror image
		s.Fit(3 * len(data))
		mirrored := slices.Concat(data, data)
		slices.Reverse(mirrored[len(data):])
		return int64(siphash.Hash(k0, k1, mirrored))
	}
	pairs := make([][2]int64, 0, len(texts))
	for key, value := range texts {
		pairs = append(pairs, [2]int64{hash([]byte(key)), hash([]byte(value))})
	}
	slices.SortFunc(pairs, func(a, b [2]int64) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) })
	var all []byte
	for _, pair := range pairs {
		all = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(all, uint64(pair[0])), uint64(pair[1]))
	}
	return uint64(hash(all))
}
