package opentsdb

import (
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// NameKind is metrics, tag keys or tag values, as /api/suggest calls them.
type NameKind string

// The kinds of name.
const (
	Metrics   NameKind = "metrics"
	TagKeys   NameKind = "tagk"
	TagValues NameKind = "tagv"
)

// NameKinds returns every kind.
func NameKinds() []NameKind { return []NameKind{Metrics, TagKeys, TagValues} }

// IsReserved reports whether a class holds annotations or a registered name, and so is no metric.
func IsReserved(class string) bool { return strings.HasPrefix(class, gts.ReservedPrefix) }

// RegisteredClass returns the class of the series that stands for a registered name. Being a series, it is encrypted,
// backed up and erasable like any other.
func RegisteredClass(kind NameKind, name string) string {
	return gts.ReservedPrefix + string(kind) + ":" + name
}

// NoSuchName returns the message for a name that is unknown.
func NoSuchName(kind NameKind, name string) string {
	return fmt.Sprintf("No such name for '%s': '%s'", kind, strings.Map(printable, gts.Excerpt(name)))
}

func printable(r rune) rune {
	if r < ' ' {
		return '\uFFFD'
	}
	return r
}

// TSUID returns the id by which OpenTSDB's clients know a series.
func TSUID(id keys.ID) string { return string(AppendTSUID(nil, id)) }

// AppendTSUID appends the TSUID of a series.
func AppendTSUID(dst []byte, id keys.ID) []byte {
	const digits = "0123456789ABCDEF"
	for _, b := range id.Append(make([]byte, 0, keys.IDSize)) {
		dst = append(dst, digits[b>>4], digits[b&15])
	}
	return dst
}

// ParseTSUIDs is the inverse of TSUID.
func ParseTSUIDs(texts []Text) (ids []keys.ID, err error) {
	for _, text := range texts {
		raw, err := hex.DecodeString(strings.TrimSpace(string(text)))
		if err != nil || len(raw) != keys.IDSize {
			return nil, invalid("Invalid tsuid %q: want the %d hex digits that show_tsuids gives", gts.Excerpt(string(text)), 2*keys.IDSize)
		}
		id, _ := keys.ParseID(raw)
		ids = append(ids, id)
	}
	return ids, nil
}

// TagMap returns tags as replies hold them.
func TagMap(tags gts.Labels) map[string]string {
	m := make(map[string]string, len(tags))
	for _, l := range tags {
		m[l.Key] = l.Value
	}
	return m
}
