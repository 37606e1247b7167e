package wrapper

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/weftdb/weft/internal/base/warpenc"
)

const (
	// maxPasses is far more than any points could gain from.
	maxPasses = 16
	// smallestGzip is the header, the trailer and one block that holds a match.
	smallestGzip = 23
	// gzipSystem is the operating system that the gzip header names.
	gzipSystem = 0
)

// The ratios for Compress: Warp 10's usual one, and the one that goes on for as long as there is any gain.
const (
	UsualRatio = 100
	AnyGain    = 1
)

// Compressor compresses wrappers, and keeps its memory from one to the next. The zero value is ready.
type Compressor struct{ gzip warpenc.Gzip }

// Compress puts the points through gzip if that makes them smaller, and again for as long as a pass divides their size by more than ratio.
func (c *Compressor) Compress(w *Wrapper, ratio int) {
	for len(w.Encoded) > smallestGzip && w.Passes < maxPasses {
		before := len(w.Encoded)
		compressed := c.gzip.Compress(w.Encoded, gzipSystem)
		if len(compressed) < before {
			w.Encoded = compressed
			w.Passes++
		}
		if before <= len(compressed)*ratio {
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
		encoded, err = inflate(encoded, func(bytes int) error { return budget(held + bytes) })
		if err != nil {
			return nil, 0, fmt.Errorf("the wrapper's points cannot be decompressed: %w", err)
		}
		held += len(encoded)
	}
	return encoded, held, nil
}

func inflate(compressed []byte, budget Budget) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	return ReadAll(r, budget)
}

// ReadAll is io.ReadAll within a budget.
func ReadAll(r io.Reader, budget Budget) ([]byte, error) {
	const step = 256 << 10
	var out bytes.Buffer
	for {
		_, err := io.CopyN(&out, r, step)
		if refusal := budget(out.Len()); refusal != nil {
			return nil, refusal
		}
		if errors.Is(err, io.EOF) {
			return out.Bytes(), nil
		}
		if err != nil {
			return nil, err
		}
	}
}
