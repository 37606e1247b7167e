package warpscript

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weftdb/weft/pkg/gts"
)

// List is a list. A function that changes one calls Stack.Mutable first.
type List struct {
	Items  []any
	Frozen bool
	// Vector makes it a VLIST, which differs in little but its type's name.
	Vector bool
}

// NewList returns a list that takes the items over.
func NewList(items ...any) *List { return &List{Items: items} }

// ListOf returns a list of values of one of the types that a script can hold.
func ListOf[T any](values []T) *List {
	l := &List{Items: make([]any, len(values))}
	for i, v := range values {
		l.Items[i] = v
	}
	return l
}

// Mark is what [ and { leave on the stack.
type Mark struct{}

// Object is a value of a type that some family of functions defines.
type Object interface {
	// TypeName is what TYPEOF gives.
	TypeName() string
}

// Sized is an Object that may be large.
type Sized interface {
	// Memory returns about how many bytes it holds itself, and the script's values that it holds.
	Memory() (bytes int, holds []any)
}

// Exported is an Object that has a form in JSON. The others are null there.
type Exported interface {
	// Export returns a value of the basic types, or a json.Number, that stands for it.
	Export() any
}

// Scripted is an Object that a script can make again.
type Scripted interface {
	// AppendScript appends that script, and a space.
	AppendScript(dst []byte, s *Stack) []byte
}

// TypeOf returns the name of a value's type.
func TypeOf(v any) string {
	switch v := v.(type) {
	case nil:
		return "NULL"
	case int64:
		return "LONG"
	case float64:
		return "DOUBLE"
	case bool:
		return "BOOLEAN"
	case string:
		return "STRING"
	case []byte:
		return "BYTES"
	case *List:
		if v.Vector {
			return "VLIST"
		}
		return "LIST"
	case *Map:
		return "MAP"
	case *Set:
		return "SET"
	case *Macro:
		return "MACRO"
	case *Series:
		return "GTS"
	case *Encoder:
		return "GTSENCODER"
	case *Function:
		if b := v.Binding(); b != nil && (b.OfTick != nil || b.OfValue != nil || b.OfValues != nil) {
			return "AGGREGATOR"
		}
		return "FUNCTION"
	case Mark:
		return "MARK"
	case Object:
		return v.TypeName()
	}
	return fmt.Sprintf("X-%T", v)
}

// ToDouble returns a long or a double as a double.
func ToDouble(v any) (float64, bool) {
	if long, ok := v.(int64); ok {
		return float64(long), true
	}
	double, ok := v.(float64)
	return double, ok
}

// ToLong returns a long, or a double as Truncate makes it one.
func ToLong(v any) (int64, bool) {
	if double, ok := v.(float64); ok {
		return Truncate(double), true
	}
	long, ok := v.(int64)
	return long, ok
}

// Truncate converts as Java does: toward zero, to the nearest end if it is out of range, and NaN to 0.
func Truncate(v float64) int64 {
	switch {
	case v >= 1<<63:
		return 1<<63 - 1
	case v <= -1<<63:
		return -1 << 63
	case v > 0 || v < 0:
		return int64(v)
	}
	return 0
}

// ToText returns a value as Java's toString would: 1.0E7, true, [1, a], {k=v}.
func (s *Stack) ToText(v any) string {
	if text, ok := v.(string); ok {
		return text
	}
	var b strings.Builder
	s.writeText(&b, v, 0)
	return b.String()
}

func (s *Stack) writeText(b *strings.Builder, v any, depth int) {
	s.Nest(depth)
	s.FitGrowing(b.Len())
	each := func(open, end string, n int, write func(i int)) {
		b.WriteString(open)
		for i := range n {
			if i > 0 {
				b.WriteString(", ")
			}
			write(i)
		}
		b.WriteString(end)
	}
	switch v := v.(type) {
	case nil:
		b.WriteString("null")
	case string:
		s.FitGrowing(b.Len() + len(v))
		b.WriteString(v)
	case int64:
		b.WriteString(strconv.FormatInt(v, 10))
	case float64:
		b.Write(gts.AppendDouble(nil, v))
	case bool:
		b.WriteString(strconv.FormatBool(v))
	case *List:
		each("[", "]", len(v.Items), func(i int) { s.writeText(b, v.Items[i], depth+1) })
	case *Set:
		s.writeText(b, NewList(v.Items()...), depth)
	case *Map:
		entries := v.Entries()
		each("{", "}", len(entries), func(i int) {
			s.writeText(b, entries[i].Key, depth+1)
			b.WriteByte('=')
			s.writeText(b, entries[i].Value, depth+1)
		})
	case *Macro, *Function:
		b.WriteString(strings.TrimSpace(string(s.AppendScript(nil, v))))
	case fmt.Stringer:
		b.WriteString(v.String())
	default:
		b.WriteString(TypeOf(v))
	}
}

// describe names a value in an error.
func describe(v any) string {
	switch v := v.(type) {
	case nil:
		return "NULL"
	case string:
		return "the STRING " + quote(v)
	case int64, float64, bool:
		return fmt.Sprintf("the %s %v", TypeOf(v), v)
	}
	return "a value of type " + TypeOf(v)
}

func quote(text string) string {
	if len(text) > 80 {
		text = strings.ToValidUTF8(text[:80], "") + "..."
	}
	return "'" + text + "'"
}
