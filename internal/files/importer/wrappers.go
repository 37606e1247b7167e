package importer

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"sync"

	"github.com/weftdb/weft/internal/wire/wrapper"
	"github.com/weftdb/weft/pkg/gts"
)

// maxWrapperBytes is the limit on a line of wrapped points, and on the points once unpacked.
const maxWrapperBytes = 64 << 20

// Warp 10's format wrapper is "ID MAC WRAPPER", and its format raw is "BASE//COUNT class{labels} POINTS".
var wrapperLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[0-9a-f]{32} (?:-|[0-9a-f]{1,16})|(-?\d+)//\d+ ([^ ]*\})) [.\w]`)
})

func isWrapperLine(text []byte) bool { return wrapperLine().Match(text) }

func (p *pass) readWrappers() error {
	return p.source.text(p.ctx, func(in io.Reader) error {
		lines := bufio.NewScanner(in)
		lines.Buffer(nil, maxWrapperBytes)
		for number := 1; lines.Scan() && lines.Err() == nil; number++ {
			text := bytes.TrimSpace(lines.Bytes())
			if len(text) == 0 || (text[0] == '#' && !bytes.HasPrefix(text, []byte("# ERROR"))) {
				continue
			}
			p.line = number
			s, w, err := p.unwrap(text)
			if err != nil {
				err = p.bad(number, string(text), err)
			} else {
				err = w.Each(wrapper.Limit(8*maxWrapperBytes), func(point *gts.Point) error { return p.add(s, point) })
			}
			if err != nil {
				return err
			}
		}
		if errors.Is(lines.Err(), bufio.ErrTooLong) {
			return fmt.Errorf("a line is longer than the limit of %d bytes", maxWrapperBytes)
		}
		return lines.Err()
	})
}

// unwrap reads a line, and checks all of its points.
func (p *pass) unwrap(text []byte) (s *Series, w *wrapper.Wrapper, err error) {
	parts := wrapperLine().FindSubmatch(text)
	if parts == nil {
		return nil, nil, fmt.Errorf("%q is not a line of Warp 10's format wrapper or raw", gts.Excerpt(text))
	}
	data, err := wrapper.Text().AppendDecode(nil, text[len(parts[0])-1:])
	if err != nil {
		return nil, nil, err
	}
	if parts[1] == nil {
		if w, err = wrapper.Parse(data, wrapper.Limit(maxWrapperBytes)); err == nil {
			s, err = p.newSeries(w.Class, w.Labels, w.Attributes)
		}
	} else {
		w = &wrapper.Wrapper{Encoded: data}
		name, attributes, _, cutErr := gts.CutSeries(parts[2])
		w.Base, err = strconv.ParseInt(string(parts[1]), 10, 64)
		if err = errors.Join(err, cutErr); err == nil {
			s, err = p.parseSeries(name, attributes)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	return s, w, w.Each(wrapper.Limit(8*maxWrapperBytes), func(point *gts.Point) error {
		if err := checkValue(&point.Value); err != nil {
			return fmt.Errorf("a value %w", err)
		}
		return nil
	})
}
