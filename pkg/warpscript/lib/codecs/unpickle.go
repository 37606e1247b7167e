package codecs

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/weftdb/weft/pkg/warpscript"
)

// unpickler is pickle's stack machine, for data alone. It builds a script's values as it goes, so that their memory is
// counted, and a list that is referred to twice is one list.
type unpickler struct {
	*stack
	rest   []byte
	values []any
	marks  []int
	memo   map[uint64]any
}

// pythonClass may only be called. It never reaches the script.
type pythonClass string

func unpickle(s *stack, data []byte) any {
	u := unpickler{stack: s, rest: data, memo: map[uint64]any{}}
	for op := u.take(1)[0]; op != opStop; op = u.take(1)[0] {
		s.Alloc(1, 48)
		if v, ok := u.atom(op); ok {
			u.push(v)
		} else if !u.collect(op) {
			u.manage(op)
		}
	}
	return u.pop(1)[0]
}

func (u *unpickler) bad(problem string) { u.Failf("is given a pickle that %s", problem) }

func (u *unpickler) take(n uint64) (taken []byte) {
	if n > uint64(len(u.rest)) {
		u.bad("is cut short")
	}
	taken, u.rest = u.rest[:n:n], u.rest[n:]
	return taken
}

func (u *unpickler) number(size uint64) uint64 {
	var padded [8]byte
	copy(padded[:], u.take(size))
	return binary.LittleEndian.Uint64(padded[:])
}

func (u *unpickler) sized(size uint64) []byte {
	data := u.take(u.number(size))
	u.Alloc(len(data), 2)
	return data
}

func (u *unpickler) line() string {
	line := u.take(uint64(bytes.IndexByte(u.rest, '\n')))
	u.take(1)
	u.Alloc(len(line), 2)
	return string(line)
}

func (u *unpickler) decimal(text string) int64 {
	v, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		u.bad("has an integer that is not a LONG")
	}
	return v
}

func (u *unpickler) push(v any) { u.values = append(u.values, v) }

// raw pops n values, which may be classes.
func (u *unpickler) raw(n int) []any {
	from := len(u.values) - n
	if from < 0 || n < 0 {
		u.bad("takes more values than it has given")
	}
	popped := append([]any{}, u.values[from:]...)
	u.values = u.values[:from]
	return popped
}

func (u *unpickler) pop(n int) []any {
	popped := u.raw(n)
	for _, v := range popped {
		if _, ok := v.(pythonClass); ok {
			u.bad("holds a class")
		}
	}
	return popped
}

func (u *unpickler) top() any {
	v := u.raw(1)[0]
	u.push(v)
	return v
}

func (u *unpickler) toMark() []any {
	if len(u.marks) == 0 {
		u.bad("lacks a mark")
	}
	mark := u.marks[len(u.marks)-1]
	u.marks = u.marks[:len(u.marks)-1]
	return u.pop(len(u.values) - mark)
}

func (u *unpickler) atom(op byte) (v any, ok bool) {
	switch op {
	case opNone:
	case opTrue, opFalse:
		v = op == opTrue
	case opBinInt:
		v = int64(int32(u.number(4)))
	case opBinInt1:
		v = int64(u.number(1))
	case opBinInt2:
		v = int64(u.number(2))
	case opInt, opLong:
		if text := u.line(); text == "00" || text == "01" {
			v = text == "01"
		} else {
			v = u.decimal(strings.TrimSuffix(text, "L"))
		}
	case opLong1:
		size := u.number(1)
		if size > 8 {
			u.bad("has an integer that is not a LONG")
		}
		v = int64(u.number(size)) << (64 - 8*size) >> (64 - 8*size)
	case opFloat:
		double, err := strconv.ParseFloat(u.line(), 64)
		if v = double; err != nil {
			u.bad("has a float that cannot be read")
		}
	case opBinFloat:
		v = math.Float64frombits(binary.BigEndian.Uint64(u.take(8)))
	default:
		return u.text(op)
	}
	return v, true
}

func (u *unpickler) text(op byte) (v any, ok bool) {
	size := uint64(4)
	if op == opShortBinString || op == opShortUnicode || op == opShortBinBytes {
		size = 1
	}
	switch op {
	case opBinUnicode, opShortUnicode:
		return strings.ToValidUTF8(string(u.sized(size)), "\uFFFD"), true
	case opBinString, opShortBinString:
		return warpscript.Latin1(u.sized(size)), true
	case opBinBytes, opShortBinBytes:
		return u.sized(size), true
	case opByteArray8:
		return u.sized(8), true
	case opUnicode:
		return u.unescape(u.line()), true
	case opString:
		if line := u.line(); len(line) >= 2 {
			return u.unescape(line[1 : len(line)-1]), true
		}
	}
	return nil, false
}

// unescape reads Latin-1 with backslash escapes.
func (u *unpickler) unescape(text string) string {
	var out []byte
	for text != "" {
		r, rest := rune(text[0]), text[1:]
		if r == '\\' && rest != "" {
			var err error
			if r, _, rest, err = strconv.UnquoteChar(text, rest[0]); err != nil {
				u.bad("has an escape that cannot be read")
			}
		}
		out, text = utf8.AppendRune(out, r), rest
	}
	return string(out)
}

// collect runs the opcodes that make or fill a container.
func (u *unpickler) collect(op byte) bool {
	switch op {
	case opEmptyList, opEmptyTuple:
		u.push(warpscript.NewList())
	case opList, opTuple:
		u.push(warpscript.NewList(u.toMark()...))
	case opTuple1, opTuple2, opTuple3:
		u.push(warpscript.NewList(u.pop(int(op-opTuple1) + 1)...))
	case opEmptyDict:
		u.begin(warpscript.NewHashMap(), nil)
	case opDict:
		u.begin(warpscript.NewHashMap(), u.toMark())
	case opEmptySet:
		u.begin(warpscript.NewSet(), nil)
	case opFrozenSet:
		u.begin(warpscript.NewSet(), u.toMark())
	case opAppend:
		u.fill(u.pop(1))
	case opSetItem:
		u.fill(u.pop(2))
	case opAppends, opSetItems, opAddItems:
		u.fill(u.toMark())
	default:
		return false
	}
	return true
}

func (u *unpickler) begin(container any, items []any) {
	u.Alloc(1, 300)
	u.push(container)
	u.fill(items)
}

func (u *unpickler) fill(items []any) {
	switch container := u.top().(type) {
	case *warpscript.List:
		container.Items = append(container.Items, items...)
	case *warpscript.Set:
		for _, item := range items {
			u.Alloc(1, 80)
			container.Add(item)
		}
	case *warpscript.Map:
		for ; len(items) >= 2; items = items[2:] {
			u.Alloc(1, 80)
			container.Put(items[0], items[1])
		}
	default:
		u.bad("adds to something that is no container")
	}
}

// manage runs the opcodes that work on the machine itself.
func (u *unpickler) manage(op byte) {
	switch op {
	case opProto:
		u.take(1)
	case opFrame:
		u.take(8)
	case opMark:
		u.marks = append(u.marks, len(u.values))
	case opPop:
		u.raw(1)
	case opPopMark:
		u.toMark()
	case opDup:
		u.push(u.top())
	case opPut, opBinPut, opLongBinPut, opMemoize:
		u.memo[u.memoKey(op)] = u.top()
	case opGet, opBinGet, opLongBinGet:
		v, ok := u.memo[u.memoKey(op)]
		if u.push(v); !ok {
			u.bad("refers to a value that it has not given")
		}
	case opGlobal:
		u.push(pythonClass(u.line() + "." + u.line()))
	case opStackGlobal:
		name := u.pop(2)
		u.push(pythonClass(u.name(name[0]) + "." + u.name(name[1])))
	case opReduce:
		arguments := warpscript.As[*warpscript.List](u.stack, u.pop(1)[0], "a pickle whose calls take a tuple")
		class, _ := u.raw(1)[0].(pythonClass)
		u.construct(class, arguments.Items)
	default:
		u.bad("has the opcode 0x" + strconv.FormatInt(int64(op), 16) + ", which is not for plain data")
	}
}

func (u *unpickler) name(v any) string {
	name := warpscript.As[string](u.stack, v, "a pickle whose classes have names")
	return name[:min(len(name), 100)]
}

func (u *unpickler) memoKey(op byte) uint64 {
	switch op {
	case opMemoize:
		return uint64(len(u.memo))
	case opPut, opGet:
		return uint64(u.decimal(u.line()))
	case opBinPut, opBinGet:
		return u.number(1)
	}
	return u.number(4)
}

// construct stands in for the classes by which the older protocols write sets and bytes.
func (u *unpickler) construct(class pythonClass, arguments []any) {
	var first any = warpscript.NewList()
	if len(arguments) > 0 {
		first = arguments[0]
	}
	switch strings.Replace(string(class), "__builtin__", "builtins", 1) {
	case "builtins.set", "builtins.frozenset":
		u.begin(warpscript.NewSet(), warpscript.As[*warpscript.List](u.stack, first, "a pickle whose sets are made of lists").Items)
	case "collections.OrderedDict":
		u.begin(warpscript.NewMap(), nil)
	case "builtins.bytearray", "builtins.bytes", "_codecs.encode":
		data, ok := first.([]byte)
		if text, isText := first.(string); isText {
			u.Alloc(len(text), 2)
			data, ok = fromLatin1(text)
		}
		if u.push(data); !ok && len(arguments) > 0 {
			u.bad("has bytes that are not in Latin-1")
		}
	default:
		u.Expect("a pickle of plain data, without objects", string(class))
	}
}

// fromLatin1 is the inverse of warpscript.Latin1.
func fromLatin1(text string) ([]byte, bool) {
	data, err := charmap.ISO8859_1.NewEncoder().Bytes([]byte(text))
	return data, err == nil
}
