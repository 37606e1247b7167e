package importer

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/weftdb/weft/pkg/gts"
)

// Series is a checked name, as the text format writes it.
type Series struct {
	// Text is class{labels}, and {attributes} if it has any.
	Text []byte

	identity int // the length of class{labels}
	slot     *slot
}

var errEncoding = doubtf("is not UTF-8; give the file's --encoding, such as windows-1252")

func (p *pass) newSeries(class string, labels, attributes gts.Labels) (*Series, error) {
	s, err := gts.NewSeries("", class, slices.Clone(labels), p.options.Labels)
	if err != nil {
		return nil, err
	}
	valid := utf8.ValidString(class)
	for _, l := range slices.Concat(s.Labels, attributes) {
		if valid = valid && utf8.ValidString(l.Key) && utf8.ValidString(l.Value); l.Key == "" {
			return nil, errors.New("a label or an attribute has no name")
		}
	}
	if !valid {
		return nil, fmt.Errorf("a name %w", errEncoding)
	}
	text := gts.AppendName(nil, class, s.Labels)
	out := &Series{Text: text, identity: len(text)}
	if len(attributes) > 0 {
		pairs := attributes.AppendText(nil)
		if _, err := s.ParseAttributes(pairs); err != nil {
			return nil, err
		}
		out.Text = append(append(append(text, '{'), pairs...), '}')
	}
	return out, nil
}

// cacheBytes is about the most that a cache holds.
const cacheBytes = 24 << 20

// cache remembers the series of spellings. It starts afresh when it is full.
type cache struct {
	known map[string][]*Series
	size  int
}

func (c *cache) put(key []byte, series ...*Series) []*Series {
	if c.known == nil || c.size > cacheBytes {
		*c = cache{known: map[string][]*Series{}}
	}
	c.known[string(key)], c.size = series, c.size+len(key)+80
	for _, s := range series {
		c.size += cap(s.Text) + 150
	}
	return series
}

func checkValue(v *gts.Value) error {
	if len(v.Bytes) > gts.MaxValueBytes {
		return fmt.Errorf("has %d bytes; the limit is %d", len(v.Bytes), gts.MaxValueBytes)
	} else if v.Kind == gts.KindString && !utf8.Valid(v.Bytes) {
		return errEncoding
	}
	return nil
}
