package ingress

import (
	"encoding/binary"
	"errors"
	"os"

	"github.com/klauspost/compress/s2"

	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/fault"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// spool holds the chunks of a large request, encrypted, in a file that has no name and so cannot be left behind.
type spool struct {
	ring  *keys.Ring
	file  *os.File
	disk  lease
	ends  []int64
	plain []byte
	other []byte
}

func (in *Ingress) newSpool() (*spool, error) {
	file, err := os.CreateTemp(in.config.SpoolDir, "spool-")
	if err == nil {
		if err = os.Remove(file.Name()); err != nil {
			err = errors.Join(err, file.Close())
		}
	}
	if err != nil {
		return nil, fault.Unavailable.Errorf("cannot spool a large request (see --spool-dir): %w", err)
	}
	return &spool{ring: in.Ring, file: file, disk: lease{budget: &in.disk}, ends: []int64{0}}, nil
}

func chunkNumber(i int) []byte { return binary.AppendUvarint(nil, uint64(i)) }

func (s *spool) add(entries []*entry) error {
	var chunk proto.Spooled
	for _, e := range entries {
		series := &proto.SpooledSeries{ID: e.id.Append(nil), Text: e.text, Points: e.points.Bytes}
		if e.hasAttributes {
			series.Attributes = e.attributes.Flat()
		}
		chunk.Series = append(chunk.Series, series)
	}
	s.plain = proto.Append(s.plain[:0], &chunk)
	s.other = s2.Encode(s.other[:cap(s.other)], s.plain)
	s.plain = s.ring.Seal(s.plain[:0], keys.ForSpool, s.other, chunkNumber(len(s.ends)-1))
	end := s.ends[len(s.ends)-1] + int64(len(s.plain))
	if err := s.disk.cover(end); err != nil {
		return err
	}
	if _, err := s.file.Write(s.plain); err != nil {
		return fault.Unavailable.Errorf("cannot spool a large request: %w", err)
	}
	s.ends = append(s.ends, end)
	return nil
}

// each reads the chunks back.
func (s *spool) each(visit func([]*entry) error) error {
	for i := range len(s.ends) - 1 {
		entries, err := s.read(i)
		if err != nil {
			return fault.Unavailable.Errorf("cannot read a spooled request back: %w", err)
		}
		if err := visit(entries); err != nil {
			return err
		}
	}
	return nil
}

func (s *spool) read(i int) (entries []*entry, err error) {
	s.plain = append(s.plain[:0], make([]byte, s.ends[i+1]-s.ends[i])...)
	if _, err = s.file.ReadAt(s.plain, s.ends[i]); err != nil {
		return nil, err
	}
	if s.other, err = s.ring.Open(s.other[:0], keys.ForSpool, s.plain, chunkNumber(i)); err != nil {
		return nil, err
	}
	if s.plain, err = s2.Decode(s.plain[:cap(s.plain)], s.other); err != nil {
		return nil, err
	}
	var chunk proto.Spooled
	if err := proto.Unmarshal(s.plain, &chunk); err != nil {
		return nil, err
	}
	for _, series := range chunk.Series {
		id, err := keys.ParseID(series.ID)
		if err != nil {
			return nil, err
		}
		entries = append(entries, &entry{
			name: name{id: id, text: series.Text}, points: encoder.Run{Bytes: series.Points},
			attributes: gts.FromFlat(series.Attributes), hasAttributes: series.IsSetAttributes(),
		})
	}
	return entries, nil
}

func (s *spool) close() {
	_ = s.file.Close() // its content is of no more use
	s.disk.release()
}
