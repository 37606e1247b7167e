package wrapper

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/klauspost/compress/gzip"
)

const (
	// maxPasses is far more than any points could gain from.
	maxPasses = 16
	// smallestGzip is the header, the trailer and one block that holds a match.
	smallestGzip = 23
)

// The ratios for Compress: Warp 10's usual one, and the one that goes on for as long as there is any gain.
const (
	UsualRatio = 100
	AnyGain    = 1
)

// Compressor compresses wrappers, and keeps its memory from one to the next. The zero value is ready.
type Compressor struct{ gzip *gzip.Writer }

// Compress puts the points through gzip if that makes them smaller, and again for as long as a pass divides their size by more than ratio.
func (c *Compressor) Compress(w *Wrapper, ratio int) {
	for len(w.Encoded) > smallestGzip && w.Passes < maxPasses {
		if c.gzip == nil {
			c.gzip = gzip.NewWriter(nil)
		}
		var out bytes.Buffer
		c.gzip.Reset(&out)
		c.gzip.Header = gzip.Header{ModTime: time.Unix(0, 0)}
		_, _ = c.gzip.Write(w.Encoded) // to memory
		_ = c.gzip.Close()
		before := len(w.Encoded)
		if out.Len() < before {
			w.Encoded, w.Passes = out.Bytes(), w.Passes+1
		}
		if before <= out.Len()*ratio {
			return
		}
	}
}

// inflated returns the points as an Encoder wrote them, and the bytes that it took to get them.
func (w *Wrapper) inflated(budget Budget) (encoded []byte, held int, err error) {
	if w.Passes > maxPasses {
		return nil, 0, fmt.Errorf("the wrapper is compressed %d times over, and the limit is %d", w.Passes, maxPasses)
	}
	encoded = w.Encoded
	for range w.Passes {
		r, err := gzip.NewReader(bytes.NewReader(encoded))
		if err == nil {
			encoded, err = ReadAll(r, func(bytes int) error { return budget(held + bytes) })
		}
		if err != nil {
			return nil, 0, fmt.Errorf("the wrapper's points cannot be decompressed: %w", err)
		}
		held += len(encoded)
	}
	return encoded, held, nil
}

// ReadAll is io.ReadAll within a budget.
func ReadAll(r io.Reader, budget Budget) ([]byte, error) {
	const step = 256 << 10
	var out bytes.Buffer
	for {
		_, err := io.CopyN(&out, r, step)
		if refusal := budget(out.Len()); refusal != nil {
			return nil, refusal
		} else if errors.Is(err, io.EOF) {
			return out.Bytes(), nil
		} else if err != nil {
			return nil, err
		}
	}
}
