package store

import (
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
)

// apply takes in one record of the data partition.
func (s *session) apply(r log.Record) error {
	opened, err := record.Open(s.Ring, r)
	if err != nil {
		return err
	}
	var change func() error
	if opened.Kind == record.RangeDelete {
		d, err := opened.Delete()
		if err != nil {
			return err
		}
		change = func() error { return s.deleteRange(r.Offset, d) }
	} else {
		s.incoming.Reset(opened.Payload)
		if err := s.followed.Await(s.ctx, s.partition, s.incoming.Stamp); err != nil {
			return err
		}
		change = func() error { return s.addPoints(&opened) }
	}
	return s.locked(&s.work, func() error {
		s.reached = r.Offset + 1
		if err := change(); err != nil {
			return err
		}
		s.next = r.Offset + 1
		s.applied.Set(s.partition, s.next)
		return nil
	})
}

func (s *session) addPoints(opened *record.Opened) error {
	if err := s.placeDeletes(opened.Offset, s.incoming.Stamp); err != nil {
		return err
	}
	dropped, err := s.overlapped(opened.Payload)
	if err != nil {
		return err
	}
	if s.incoming.HasPoints() {
		s.arrived.Add(1)
		s.received.Add(int64(len(opened.Payload)))
	}
	full := s.addToHeads(opened.Offset, dropped)
	if err := s.incoming.Err(); err != nil {
		return opened.Corrupt(err)
	} else if err := s.flush(full); err != nil {
		return err
	}
	return s.flushIfOverBudget()
}
