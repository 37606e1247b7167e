package importer

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/weftdb/weft/internal/base/scratch"
)

// maxWindow is the most memory that a zstd file may ask for, and what zstd --long uses.
const maxWindow = 128 << 20

// source is bytes that can be read several times. What has been read of a stream is kept in a temporary file.
type source struct {
	path, encoding string
	size           int64 // when first seen, so that lines added after the check are not sent
	// progress, if set, is given the bytes that are read.
	progress io.Writer

	stream      io.Reader
	kept        *os.File
	lastReading bool
	closers     []io.Closer
}

func newSource(path string, stdin io.Reader, encoding string) (s *source, err error) {
	s = &source{encoding: encoding, path: path, size: -1, stream: stdin}
	if path != "-" {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if info.Mode().IsRegular() {
			s.size = info.Size()
			return s, nil
		}
		pipe, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		s.stream, s.closers = pipe, []io.Closer{pipe}
	}
	if s.kept, err = scratch.File(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.closers = append(s.closers, s.kept)
	return s, nil
}

// Close gives up what was kept of a stream.
func (s *source) Close() (err error) {
	for _, c := range s.closers {
		err = errors.Join(err, c.Close())
	}
	return err
}

// watched reports progress, and ends with its context.
type watched struct {
	io.Reader
	ctx      context.Context
	progress io.Writer
}

func (w watched) Read(buf []byte) (int, error) {
	n, err := w.Reader.Read(buf)
	if w.progress != nil {
		_, _ = w.progress.Write(buf[:n]) // a bar that cannot be drawn stops nothing
	}
	return n, cmp.Or(w.ctx.Err(), err)
}

// bytes calls read with the content, unpacked.
func (s *source) bytes(ctx context.Context, read func(io.Reader) error) error {
	var in io.Reader
	if s.kept == nil {
		file, err := os.Open(s.path)
		if err != nil {
			return err
		}
		defer file.Close()
		in = io.LimitReader(file, s.size)
	} else {
		size, err := s.kept.Seek(0, io.SeekEnd)
		if err != nil {
			return err
		}
		in = s.stream
		if !s.lastReading {
			in = io.TeeReader(in, s.kept)
		}
		in = io.MultiReader(io.NewSectionReader(s.kept, 0, size), in)
	}
	buffered := bufio.NewReaderSize(watched{in, ctx, s.progress}, 64<<10)
	magic, _ := buffered.Peek(4) // an error comes again with the first read
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		unpacked, err := gzip.NewReader(buffered)
		if err != nil {
			return err
		}
		return read(unpacked)
	case string(magic) == "\x28\xb5\x2f\xfd" || string(magic) == "\x50\x2a\x4d\x18":
		unpacked, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return err
		}
		defer unpacked.Close()
		return read(unpacked)
	}
	return read(buffered)
}

// text is bytes, in UTF-8.
func (s *source) text(ctx context.Context, read func(io.Reader) error) error {
	var decoder transform.Transformer = transform.Nop
	if s.encoding != "" {
		encoding, err := htmlindex.Get(s.encoding)
		if err != nil {
			return fmt.Errorf("--encoding %s is not known; try windows-1252, shift_jis or utf-16le", s.encoding)
		}
		decoder = encoding.NewDecoder()
	}
	return s.bytes(ctx, func(in io.Reader) error { return read(transform.NewReader(in, unicode.BOMOverride(decoder))) })
}

// head returns the first n bytes of the text, or all.
func (s *source) head(ctx context.Context, n int64) (head []byte, err error) {
	err = s.text(ctx, func(in io.Reader) error {
		head, err = io.ReadAll(io.LimitReader(in, n))
		return err
	})
	return head, err
}

// seekable calls read with the content as a file. Unless it is one that starts with magic, that takes a copy.
func (s *source) seekable(ctx context.Context, magic string, read func(io.ReaderAt, int64) error) error {
	if s.kept == nil {
		file, err := os.Open(s.path)
		if err != nil {
			return err
		}
		defer file.Close()
		start := make([]byte, len(magic))
		if _, err := file.ReadAt(start, 0); err == nil && string(start) == magic {
			return read(file, s.size)
		}
	}
	file, err := scratch.File()
	if err != nil {
		return err
	}
	defer file.Close()
	return s.bytes(ctx, func(in io.Reader) error {
		size, err := io.Copy(file, in)
		if err != nil {
			return err
		}
		return read(file, size)
	})
}
