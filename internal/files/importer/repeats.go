package importer

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os"

	"github.com/cespare/xxhash/v2"

	"github.com/weftdb/weft/internal/base/scratch"
	"github.com/weftdb/weft/pkg/gts"
)

// repeats is what is known of the points that have the series and the time of an earlier one.
type repeats struct {
	// same counts those that have its value too, and differing the others.
	same, differing int64
	// first is the earliest place of one that differs.
	first spot
}

// spot is a series, by its id, and a time.
type spot struct {
	series uint64
	time   int64
}

func (r *repeats) notes() (notes []string) {
	if r.same > 0 {
		notes = append(notes, fmt.Sprintf("%s there more than once, and counted once", counted(r.same, "point is", "points are")))
	}
	if r.differing > 0 {
		notes = append(notes, fmt.Sprintf("%s by a later one of the same series and time", counted(r.differing, "point is replaced", "points are replaced")))
	}
	return notes
}

// compare finds the repeats among the points that the census could not vouch for.
func (im *Import) compare(ctx context.Context) error {
	if im.census.crowded == 0 && !im.census.overflowed {
		return nil
	}
	suspects, err := newSuspects(im.census)
	if err != nil {
		return err
	}
	defer suspects.file.Close()
	for _, f := range im.files {
		p := &pass{file: f, ctx: ctx, sink: suspects, onBad: ignoreBad}
		if err := p.run("comparing"); err != nil {
			return err
		}
	}
	repeats, err := suspects.repeats(ctx)
	if err != nil {
		return err
	}
	if repeats.differing > 0 && !im.keepLast {
		return im.explainClash(ctx, repeats)
	}
	im.repeats = repeats
	return nil
}

// ignoreBad is for the rows that the check has reported.
func ignoreBad(*BadRow) error { return nil }

const (
	// A suspect is a spot and the digest of a value.
	suspectBytes = 24
	chunkBytes   = 512 * suspectBytes
	// bucketSpots is about how many spots are compared in memory at once.
	bucketSpots = 1 << 18
)

// suspects is the Sink that sets aside the points which may repeat. They wait in a file, in buckets by their spots.
type suspects struct {
	census  *census
	buckets []bucket
	file    *os.File
	size    int64
}

// bucket holds suspects in the order in which they came.
type bucket struct {
	chunks []int64 // offsets in the file
	tail   []byte
}

func newSuspects(c *census) (*suspects, error) {
	file, err := scratch.File()
	return &suspects{census: c, buckets: make([]bucket, 1+c.points/bucketSpots), file: file}, err
}

// Add implements Sink.
func (s *suspects) Add(series *Series, p *gts.Point) error {
	if !s.census.mayRepeat(series, p.Time) {
		return nil
	}
	var suspect [suspectBytes]byte
	binary.LittleEndian.PutUint64(suspect[0:], series.id)
	binary.LittleEndian.PutUint64(suspect[8:], uint64(p.Time))
	binary.LittleEndian.PutUint64(suspect[16:], digest(p))
	b := &s.buckets[xxhash.Sum64(suspect[:16])%uint64(len(s.buckets))]
	b.tail = append(b.tail, suspect[:]...)
	if len(b.tail) < chunkBytes {
		return nil
	}
	if _, err := s.file.Write(b.tail); err != nil {
		return fmt.Errorf("setting points aside to compare them (TMPDIR says where): %w", err)
	}
	b.chunks = append(b.chunks, s.size)
	b.tail = b.tail[:0]
	s.size += chunkBytes
	return nil
}

// digest stands for a point's value and place. Those of 3 and 3.0 are equal, since files spell one number in both ways.
func digest(p *gts.Point) uint64 {
	v := widened(p.Value)
	if v.Kind.HasBytes() {
		v.Bits = xxhash.Sum64(v.Bytes)
	}
	var fields [25]byte
	binary.LittleEndian.PutUint64(fields[0:], v.Bits)
	if p.HasPosition {
		binary.LittleEndian.PutUint64(fields[8:], uint64(p.Position))
	}
	if p.HasElevation {
		binary.LittleEndian.PutUint64(fields[16:], uint64(p.Elevation))
	}
	fields[24] = byte(p.Shape()&^gts.ShapeKind) | byte(v.Kind)
	return xxhash.Sum64(fields[:])
}

// repeats compares the suspects, and takes the repeats off the census's counts of each series.
func (s *suspects) repeats(ctx context.Context) (r repeats, err error) {
	digests := map[spot]uint64{}
	chunk := make([]byte, chunkBytes)
	for _, b := range s.buckets {
		if ctx.Err() != nil {
			return r, ctx.Err()
		}
		clear(digests)
		for _, offset := range b.chunks {
			if _, err := io.ReadFull(io.NewSectionReader(s.file, offset, chunkBytes), chunk); err != nil {
				return r, err
			}
			s.compare(chunk, digests, &r)
		}
		s.compare(b.tail, digests, &r)
	}
	return r, nil
}

// compare adds to r the suspects in a chunk whose spots are in digests already.
func (s *suspects) compare(chunk []byte, digests map[spot]uint64, r *repeats) {
	for ; len(chunk) > 0; chunk = chunk[suspectBytes:] {
		at := spot{series: binary.LittleEndian.Uint64(chunk), time: int64(binary.LittleEndian.Uint64(chunk[8:]))}
		now := binary.LittleEndian.Uint64(chunk[16:])
		before, seen := digests[at]
		digests[at] = now
		if !seen {
			continue
		}
		if e := s.census.byID[at.series]; e != nil {
			e.points--
		}
		if before == now {
			r.same++
			continue
		}
		if r.differing == 0 || at.time < r.first.time {
			r.first = at
		}
		r.differing++
	}
}
