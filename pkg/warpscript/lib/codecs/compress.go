package codecs

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"io"
	"slices"

	"github.com/weftdb/weft/internal/wire/wrapper"
	"github.com/weftdb/weft/pkg/warpscript"
)

type compressor interface {
	io.WriteCloser
	Reset(w io.Writer)
}

// compressors is kept from call to call, since each takes most of a megabyte to set up.
type compressors struct{ gzip, zlib compressor }

func compressionFunctions() []function {
	return []function{
		{
			Name: "GZIP", Signature: "STRING|BYTES → BYTES", Help: "Compresses in the gzip format.", Example: "'ok' GZIP UNGZIP", Gives: `["ok"]`,
			Run: func(s *stack) { compress(s, &warpscript.State[compressors](s).gzip, gzip.NewWriter) },
		},
		{
			Name: "UNGZIP", Signature: "BYTES → BYTES", Help: "Decompresses the gzip format.", Example: "'ok' GZIP UNGZIP", Gives: `["ok"]`,
			Run: func(s *stack) { decompress(s, gzip.NewReader) },
		},
		{
			Name: "DEFLATE", Signature: "STRING|BYTES → BYTES", Help: "Compresses in the zlib format.", Example: "'ok' DEFLATE INFLATE", Gives: `["ok"]`,
			Run: func(s *stack) { compress(s, &warpscript.State[compressors](s).zlib, zlib.NewWriter) },
		},
		{
			Name: "INFLATE", Signature: "BYTES → BYTES", Help: "Decompresses the zlib format.", Example: "'ok' DEFLATE INFLATE", Gives: `["ok"]`,
			Run: func(s *stack) { decompress(s, zlib.NewReader) },
		},
	}
}

// Feed writes data a part at a time, so that the script can be stopped meanwhile.
func Feed(s *stack, w io.Writer, data []byte) {
	for part := range slices.Chunk(data, 64<<10) {
		s.Tick()
		_, err := w.Write(part)
		s.Must(err)
	}
}

func compress[C compressor](s *stack, kept *compressor, create func(io.Writer) C) {
	data := Data(s)
	if s.Fit(len(data)); *kept == nil {
		*kept = create(nil)
	}
	var out bytes.Buffer
	w := *kept
	w.Reset(&out)
	Feed(s, w, data)
	s.Must(w.Close())
	s.Push(out.Bytes())
	out = bytes.Buffer{} // the compressor still points at it
}

func decompress[R io.Reader](s *stack, open func(io.Reader) (R, error)) {
	r, err := open(bytes.NewReader(s.Bytes("compressed bytes")))
	s.Must(err)
	data, err := wrapper.ReadAll(r, Budget(s))
	s.Must(err)
	s.Push(data)
}
