package store

import (
	"github.com/weftdb/weft/pkg/log"
	"github.com/weftdb/weft/pkg/record"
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
		stamp, entries, err := opened.Points()
		if err == nil {
			err = s.followed.Await(s.ctx, s.partition, stamp)
		}
		if err != nil {
			return err
		}
		change = func() error { return s.addPoints(r.Offset, stamp, entries) }
	}
	return s.locked(&s.work, func() error {
		if err := change(); err != nil {
			return err
		}
		s.next = r.Offset + 1
		s.applied.Set(s.partition, s.next)
		return nil
	})
}

func (s *session) addPoints(offset, stamp int64, entries []record.Entry) error {
	if err := s.placeDeletes(offset, stamp); err != nil {
		return err
	}
	entries, err := s.dropOverlapped(stamp, entries)
	if err != nil {
		return err
	}
	if err := s.flush(s.addToHeads(offset, entries)); err != nil {
		return err
	}
	return s.flush(s.overBudget())
}
