package storage

import (
	"regexp"
	"slices"
	"strings"

	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
)

// keysPerRead is how many values KVLOAD reads before it counts them against the script's memory.
const keysPerRead = 128

func loadPairs(s *warpscript.Stack) {
	p := params{s, s.Map("a map of parameters")}
	token := p.text("token")
	formatKey, formatValue := p.bytesFormat("kformat", "OPB64"), p.bytesFormat("vformat", "RAW")
	grant, err := storageOf(s).Inspect(s.Context(), token)
	s.Must(err)
	if !grant.Read {
		s.Failf("is given a token that lacks the read scope")
	}
	labels := grant.Labels.With(gts.Label{Key: gts.AppLabel, Value: grant.App})

	pairs := warpscript.NewMap()
	s.Keep(pairs)
	for keys := range slices.Chunk(p.keys(token, labels), keysPerRead) {
		for i, value := range readValues(s, token, labels, keys) {
			key := []byte(keys[i])
			if len(value) > 0 && p.keeps(key, value) {
				s.Alloc(1, 128+2*(len(key)+len(value)))
				pairs.Put(formatKey(key), formatValue(value))
			}
		}
	}
	s.Push(pairs)
}

// keys returns, sorted and each once, those that 'keys' lists, or else the stored ones from 'start' up to 'end'.
func (p params) keys(token string, labels gts.Labels) []string {
	var keys []string
	switch {
	case p.has("keys"):
		for _, key := range p.list("keys") {
			keys = append(keys, keyOf(p.s, key))
		}
	case p.has("start") && p.has("end"):
		keys = keysBetween(p.s, token, labels, keyOf(p.s, p.m.Value("start")), keyOf(p.s, p.m.Value("end")))
	default:
		p.s.Failf("expects 'keys', or 'start' and 'end'")
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// keysBetween returns the keys from start up to end, which is left out, whose series have just those labels.
func keysBetween(s *warpscript.Stack, token string, labels gts.Labels, start, end string) []string {
	shared := 0
	for shared < min(len(start), len(end), maxKeyBytes) && start[shared] == end[shared] {
		shared++
	}
	selector := gts.Selector{Class: gts.ClassMatcher("~" + regexp.QuoteMeta(classOfKey(start[:shared])) + ".*")}
	var keys []string
	find := func(visit visitor) error { return storageOf(s).Find(s.Context(), token, selector, visit) }
	walk(s, find, func(m warpscript.Metadata) bool {
		key, isKey := keyOfClass(m.Class)
		if isKey && start <= key && key < end && slices.Equal(m.Labels, labels) {
			s.Alloc(1, 32+len(key))
			keys = append(keys, strings.Clone(key))
		}
		return true
	})
	return keys
}

// readValues returns the value of each key, which is empty if it has none. The keys count against the script's limit of series.
func readValues(s *warpscript.Stack, token string, labels gts.Labels, keys []string) [][]byte {
	names := make([]warpscript.Metadata, len(keys))
	for i, key := range keys {
		names[i] = warpscript.Metadata{Class: classOfKey(key), Labels: labels}
		countSeries(s, warpscript.State[seriesRead](s), &names[i])
	}
	values := make([][]byte, len(keys))
	keep := func(i int, block *gts.Points) (more bool, err error) {
		var point gts.Point
		block.Get(0, &point)
		values[i] = slices.Clone(point.Bytes)
		return false, nil
	}
	s.Must(storageOf(s).Read(s.Context(), token, names, gts.Span{First: keyTime, Last: keyTime}, false, keep))
	return values
}

// keeps asks 'macro', if there is one, about a pair.
func (p params) keeps(key, value []byte) bool {
	if !p.has("macro") {
		return true
	}
	macro := warpscript.As[*warpscript.Macro](p.s, p.m.Value("macro"), "'macro' (MACRO)")
	p.s.Push(key, value)
	p.s.Call(macro)
	return p.s.PopSlot().Any() == true
}

// bytesFormat returns what gives bytes in the format that a parameter names, in any case and with or without dashes.
func (p params) bytesFormat(name, absent string) func([]byte) any {
	format := absent
	if p.has(name) {
		format = strings.ToUpper(strings.ReplaceAll(p.text(name), "-", ""))
	}
	switch format {
	case "RAW":
		return func(b []byte) any { return b }
	case "UTF8":
		return func(b []byte) any { return p.s.Invoke("BYTES->", b, "UTF-8") }
	case "ISO88591":
		return func(b []byte) any { return p.s.Invoke("BYTES->", b, "ISO-8859-1") }
	case "HEX", "B64", "OPB64":
		return func(b []byte) any { return p.s.Invoke("->"+format, b) }
	}
	p.s.Expect("'"+name+"' to be raw, utf8, iso88591, hex, b64 or opb64", p.text(name))
	return nil
}
