// Package spool holds the chunks of a large request on disk until all of it has been checked. They are compressed and
// encrypted, in a file that has no name and so cannot be left behind.
package spool

import (
	"encoding/binary"
	"os"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/weftdb/weft/ingress/internal/budget"
	"github.com/weftdb/weft/ingress/internal/chunk"
	"github.com/weftdb/weft/ingress/internal/names"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/scratch"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Spool is the chunks of one request. It is for one goroutine.
type Spool struct {
	ring *keys.Ring
	file *os.File
	disk budget.Lease
	// bounds has where each chunk starts in the file, and then where the last one ends.
	bounds []int64
	// buffer holds a chunk in the clear or sealed, and compressed holds it in between.
	buffer, compressed []byte
}

// New returns an empty spool in a directory, which must be closed. It takes the lease over.
func New(dir string, ring *keys.Ring, disk budget.Lease) (*Spool, error) {
	file, err := scratch.In(dir, "spool-")
	if err != nil {
		return nil, fault.Unavailable.Errorf("cannot spool a large request (see --spool-dir): %w", err)
	}
	return &Spool{ring: ring, file: file, disk: disk, bounds: []int64{0}}, nil
}

// Len returns the number of chunks.
func (s *Spool) Len() int { return len(s.bounds) - 1 }

// place binds a sealed chunk to its number.
func place(i int) []byte { return binary.AppendUvarint(nil, uint64(i)) }

// Add appends a copy of a chunk.
func (s *Spool) Add(c *chunk.Chunk) error {
	s.buffer = proto.Append(s.buffer[:0], encodeChunk(c))
	s.compressed = s2.Encode(s.compressed[:cap(s.compressed)], s.buffer)
	s.buffer = s.ring.Seal(s.buffer[:0], keys.ForSpool, s.compressed, place(s.Len()))

	end := s.bounds[s.Len()] + int64(len(s.buffer))
	if err := s.disk.Cover(end); err != nil {
		return err
	}
	if _, err := s.file.Write(s.buffer); err != nil {
		return fault.Unavailable.Errorf("cannot spool a large request: %w", err)
	}
	s.bounds = append(s.bounds, end)
	return nil
}

// Read sets c to the i-th chunk, which can then be published but not added to. It uses the names that the cache still has.
func (s *Spool) Read(i int, c *chunk.Chunk, cache *names.Cache) error {
	c.Reset()
	if err := s.read(i, c, cache); err != nil {
		return fault.Unavailable.Errorf("cannot read a spooled request back: %w", err)
	}
	return nil
}

func (s *Spool) read(i int, c *chunk.Chunk, cache *names.Cache) error {
	size := int(s.bounds[i+1] - s.bounds[i])
	s.buffer = slices.Grow(s.buffer[:0], size)[:size]
	_, err := s.file.ReadAt(s.buffer, s.bounds[i])
	if err != nil {
		return err
	}
	s.compressed, err = s.ring.Open(s.compressed[:0], keys.ForSpool, s.buffer, place(i))
	if err != nil {
		return err
	}
	s.buffer, err = s2.Decode(s.buffer[:cap(s.buffer)], s.compressed)
	if err != nil {
		return err
	}
	var spooled proto.Spooled
	if err := proto.Unmarshal(s.buffer, &spooled); err != nil {
		return err
	}
	for _, partition := range spooled.Partitions {
		if err := decodePart(partition, c.Part(partition.Partition), cache); err != nil {
			return err
		}
	}
	return nil
}

// Close gives the disk back.
func (s *Spool) Close() {
	_ = s.file.Close() // its content is of no more use
	s.disk.Release()
}
