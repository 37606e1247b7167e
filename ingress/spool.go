package ingress

import (
	"encoding/binary"
	"os"

	"github.com/klauspost/compress/s2"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/scratch"
	"github.com/weftdb/weft/internal/storage/record"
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
	file, err := scratch.In(in.config.SpoolDir, "spool-")
	if err != nil {
		return nil, fault.Unavailable.Errorf("cannot spool a large request (see --spool-dir): %w", err)
	}
	return &spool{ring: in.Ring, file: file, disk: lease{budget: &in.disk}, ends: []int64{0}}, nil
}

func chunkNumber(i int) []byte { return binary.AppendUvarint(nil, uint64(i)) }

func (s *spool) add(c *chunk) error {
	var spooled proto.Spooled
	for _, partition := range c.touched {
		p := &c.partitions[partition]
		out, m := &proto.SpooledPartition{Partition: partition, Points: p.points.Payload}, record.Metadata{Changes: p.changes}
		for _, u := range distinct(p.uses) {
			m.Announced, out.Keys = append(m.Announced, u.announcement()), append(out.Keys, u.name.key)
		}
		var steps record.Metadata
		for _, s := range p.steps {
			steps.Changes, out.StepsFrom = append(steps.Changes, s.Change), append(out.StepsFrom, int32(s.from))
		}
		out.Steps = steps.Listing()
		out.Listing, spooled.Partitions = m.Listing(), append(spooled.Partitions, out)
	}
	s.plain = proto.Append(s.plain[:0], &spooled)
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

// each reads the chunks back into c, one after the other, and calls visit for each.
func (s *spool) each(c *chunk, cache *names, visit func() error) error {
	for i := range len(s.ends) - 1 {
		c.reset()
		if err := s.read(i, c, cache); err != nil {
			return fault.Unavailable.Errorf("cannot read a spooled request back: %w", err)
		} else if err := visit(); err != nil {
			return err
		}
	}
	return nil
}

func (s *spool) read(i int, c *chunk, cache *names) (err error) {
	s.plain = append(s.plain[:0], make([]byte, s.ends[i+1]-s.ends[i])...)
	if _, err = s.file.ReadAt(s.plain, s.ends[i]); err != nil {
		return err
	}
	if s.other, err = s.ring.Open(s.other[:0], keys.ForSpool, s.plain, chunkNumber(i)); err != nil {
		return err
	}
	if s.plain, err = s2.Decode(s.plain[:cap(s.plain)], s.other); err != nil {
		return err
	}
	var spooled proto.Spooled
	if err := proto.Unmarshal(s.plain, &spooled); err != nil {
		return err
	}
	for _, in := range spooled.Partitions {
		m, err := record.MetadataOf(in.Listing)
		if err != nil {
			return err
		}
		p := c.part(in.Partition)
		p.points.Payload, p.changes = in.Points, m.Changes
		steps, err := record.MetadataOf(in.Steps)
		if err != nil {
			return err
		}
		for j, change := range steps.Changes {
			p.steps = append(p.steps, step{int(in.StepsFrom[j]), change})
		}
		for j, a := range m.Announced {
			n := cache.get([]byte(in.Keys[j]))
			if n == nil {
				n = &name{key: in.Keys[j], labels: a.Labels, id: a.LabelsID}
			}
			p.uses = append(p.uses, use{n, a.Classes})
		}
	}
	return nil
}

func (s *spool) close() {
	_ = s.file.Close() // its content is of no more use
	s.disk.release()
}
