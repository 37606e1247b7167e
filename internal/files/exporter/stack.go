package exporter

import (
	"bytes"
	"os"
	"slices"

	"github.com/weftdb/weft/internal/base/scratch"
)

// blockBytes is how much of a series is held in memory.
const blockBytes = 4 << 20

// stack gives lines back, the last first.
type stack struct {
	top   []byte // each line follows a line feed
	file  *os.File
	sizes []int
	end   int64
}

func (s *stack) push(line []byte) (err error) {
	if s.top = append(append(s.top, '\n'), line...); len(s.top) < blockBytes {
		return nil
	} else if s.file == nil {
		if s.file, err = scratch.File(); err != nil {
			return err
		}
	}
	_, err = s.file.WriteAt(s.top, s.end)
	s.sizes, s.end, s.top = append(s.sizes, len(s.top)), s.end+int64(len(s.top)), s.top[:0]
	return err
}

func (s *stack) drain(visit func([]byte) error) error {
	for {
		for len(s.top) > 0 {
			i := bytes.LastIndexByte(s.top, '\n')
			if err := visit(s.top[i+1:]); err != nil {
				return err
			}
			s.top = s.top[:i]
		}
		if len(s.sizes) == 0 {
			return nil
		}
		size := s.sizes[len(s.sizes)-1]
		s.sizes, s.end, s.top = s.sizes[:len(s.sizes)-1], s.end-int64(size), slices.Grow(s.top, size)[:size]
		if _, err := s.file.ReadAt(s.top, s.end); err != nil {
			return err
		}
	}
}

func (s *stack) close() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is needed any more
	}
}
