package warpenc

import (
	"bytes"

	"github.com/klauspost/compress/gzip"
)

// Gzip compresses points, and keeps its memory from one call to the next. The zero value is ready.
type Gzip struct{ writer *gzip.Writer }

// Compress returns encoded after one pass, which may have made it longer. The header holds the number of an operating system:
// no reader minds it, but equal points must go on giving equal bytes.
func (g *Gzip) Compress(encoded []byte, system byte) []byte {
	if g.writer == nil {
		g.writer = gzip.NewWriter(nil)
	}
	var out bytes.Buffer
	g.writer.Reset(&out)
	g.writer.OS = system
	_, _ = g.writer.Write(encoded) // to memory
	_ = g.writer.Close()
	return out.Bytes()
}
