package importer

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/weftdb/weft/pkg/gts"
)

// Series is a checked name, as the text format writes it. It lasts for one pass, whose sinks keep their own notes in it.
type Series struct {
	// Text is class{labels}, and {attributes} if it has any.
	Text []byte

	identity int    // the length of class{labels}
	id       uint64 // their hash
	slot     *slot
	entry    *entry
}

// name returns class{labels}.
func (s *Series) name() []byte { return s.Text[:s.identity] }

var errEncoding = askf("is not UTF-8; give the file's encoding, such as --encoding=windows-1252")

// newSeries adds the labels of the options.
func (p *pass) newSeries(class string, labels, attributes gts.Labels) (*Series, error) {
	s, err := gts.NewSeries("", class, slices.Clone(labels), p.options.Labels)
	if err != nil {
		return nil, err
	}
	valid := utf8.ValidString(class)
	for _, l := range slices.Concat(s.Labels, attributes) {
		if l.Key == "" {
			return nil, errors.New("a label or an attribute has no name")
		}
		valid = valid && utf8.ValidString(l.Key) && utf8.ValidString(l.Value)
	}
	if !valid {
		return nil, fmt.Errorf("a name %w", errEncoding)
	}
	text := gts.AppendName(make([]byte, 0, len(class)+s.Labels.Chars()+2*len(s.Labels)+2), class, s.Labels)
	out := &Series{Text: text, identity: len(text), id: xxhash.Sum64(text)}
	if len(attributes) > 0 {
		pairs := attributes.AppendText(nil)
		if _, err := s.ParseAttributes(pairs); err != nil {
			return nil, err
		}
		out.Text = fmt.Appendf(text, "{%s}", pairs)
	}
	return out, nil
}

// cacheBytes is about the most that a cache holds.
const cacheBytes = 24 << 20

// cache remembers what spellings of series stand for. It starts afresh when it is full.
type cache[T any] struct {
	known map[string]T
	size  int
}

// put remembers a value that holds some series, and returns it.
func (c *cache[T]) put(key []byte, value T, series ...*Series) T {
	if c.known == nil || c.size > cacheBytes {
		*c = cache[T]{known: map[string]T{}}
	}
	c.known[string(key)] = value
	c.size += len(key) + 150
	for _, s := range series {
		c.size += cap(s.Text) + 170
	}
	return value
}

func checkValue(v *gts.Value) error {
	if len(v.Bytes) > gts.MaxValueBytes {
		return fmt.Errorf("has %d bytes; the limit is %d", len(v.Bytes), gts.MaxValueBytes)
	}
	if v.Kind == gts.KindString && !utf8.Valid(v.Bytes) {
		return errEncoding
	}
	return nil
}
