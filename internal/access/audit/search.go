package audit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Query asks for the accesses of an app.
type Query struct {
	App string
	// Times is when they were made, in milliseconds.
	Times gts.Span
	// Series, unless it is empty, asks only for those that may have touched a series which one of these describes.
	Series []Description
	// Servers is what Flush has just returned on each server that is up.
	Servers []*proto.TrailState
}

// search is how far one call of Search has got.
type search struct {
	trail *Trail
	query Query
	visit func(contract.Access) error
	// from is the time of the earliest page that can matter.
	from int64
	// last holds the last page that has been read of each run.
	last map[string]*proto.TrailPlace
	// described holds query.Series under each key ring that has been met, by its identity.
	described map[string][]hashedDescription
}

// Search visits the accesses that a query asks for, in the order in which they were written. It checks every page from the start of
// the query's times on, and also visits a line wherever the trail is not whole. The caller must have caught up on the control topic.
func (t *Trail) Search(ctx context.Context, q Query, visit func(contract.Access) error) error {
	marks, cutoff := t.marks.all()
	s := &search{
		trail: t, query: q, visit: visit, from: max(cutoff, q.Times.First),
		last: map[string]*proto.TrailPlace{}, described: map[string][]hashedDescription{},
	}
	if s.from < math.MaxInt64 {
		err := table.Each(ctx, t.pages.table, rowsBetween(s.from, math.MaxInt64), func(c table.Cell) error { return s.read(ctx, c) })
		if err != nil {
			return err
		}
	}
	return s.checkEnds(ctx, marks)
}

// read takes the next cell of the scan.
func (s *search) read(ctx context.Context, c table.Cell) error {
	page, err := s.trail.pages.open(c)
	if err != nil {
		place, isPage := placeOf(c.Row)
		if !isPage {
			return s.flaw(contract.ActionTampered, s.from, fmt.Sprintf("row %x is not a page", c.Row))
		}
		s.last[place.Run] = place
		return s.flaw(contract.ActionTampered, place.Time, fmt.Sprintf("page %d of run %s was altered: %v", place.Number, place.Run, err))
	}
	place := page.Place
	previous := &proto.TrailPlace{Run: place.Run, Number: place.Number - 1, Time: page.PreviousTime}
	if err := s.readUpTo(ctx, previous); err != nil {
		return err
	}
	s.last[place.Run] = place
	for _, access := range page.Accesses {
		if !s.wants(access, page.Identity) {
			continue
		}
		if err := s.visit(describe(access)); err != nil {
			return err
		}
	}
	return nil
}

// readUpTo makes sure that the pages of a run up to one, which is known to have been written, have been read or cannot matter.
// The scan passes over a page that is written behind it.
func (s *search) readUpTo(ctx context.Context, place *proto.TrailPlace) error {
	var lastRead int64
	if last := s.last[place.Run]; last != nil {
		lastRead = last.Number
	}
	if place.Number <= lastRead || place.Time < s.from {
		return nil
	}
	cell, found, err := s.trail.pages.get(ctx, place)
	if err != nil {
		return err
	}
	if found {
		return s.read(ctx, cell)
	}

	// It may have expired since the search began.
	if _, err := s.trail.topic.CatchUpPartly(ctx); err != nil {
		return err
	}
	if _, cutoff := s.trail.marks.all(); place.Time < cutoff {
		return nil
	}
	s.last[place.Run] = place
	return s.flaw(contract.ActionTampered, place.Time, fmt.Sprintf("run %s lacks its pages up to %d, after the last that it has", place.Run, place.Number))
}

// checkEnds looks for pages that a mark promises, and for the runs that are over without having said so.
func (s *search) checkEnds(ctx context.Context, marks map[string]*proto.TrailMark) error {
	for _, run := range slices.Sorted(maps.Keys(marks)) {
		if err := s.readUpTo(ctx, marks[run].Place); err != nil {
			return err
		}
	}
	for _, server := range s.query.Servers {
		delete(s.last, server.Run)
		if !server.Off {
			continue
		}
		if err := s.flaw(contract.ActionGap, s.trail.now().UnixMilli(), "a server runs with --audit=false"); err != nil {
			return err
		}
	}
	for _, run := range slices.Sorted(maps.Keys(s.last)) {
		closed := marks[run] != nil && marks[run].Last
		if closed || s.last[run].Time > s.query.Times.Last {
			continue
		}
		detail := fmt.Sprintf("run %s ends here without saying so: its server was killed, or this is as far as a backup had it", run)
		if err := s.flaw(contract.ActionGap, s.last[run].Time, detail); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) flaw(action string, millis int64, detail string) error {
	return s.visit(contract.Access{Time: time.UnixMilli(millis).UTC(), Action: action, Detail: detail})
}

// wants reports whether the query asks for an access, whose hashes are under the ring with an identity, or with nil under ours.
func (s *search) wants(access *proto.Access, identity []byte) bool {
	q := &s.query
	ofApp := access.App == "" || access.App == q.App
	if !ofApp || !q.Times.Overlaps(gts.Span{First: access.Began, Last: max(access.Began, access.Ended)}) {
		return false
	}
	touches := func(d hashedDescription) bool { return d.mayBeTouchedBy(access) }
	return len(q.Series) == 0 || slices.ContainsFunc(s.describedUnder(identity), touches)
}

func (s *search) describedUnder(identity []byte) []hashedDescription {
	if described, known := s.described[string(identity)]; known {
		return described
	}
	ring := s.trail.ring
	if identity != nil {
		ring = keys.RingOfIdentity(identity)
	}
	var described []hashedDescription
	for _, d := range s.query.Series {
		described = append(described, d.hashed(ring))
	}
	s.described[string(identity)] = described
	return described
}

func describe(a *proto.Access) contract.Access {
	return contract.Access{
		Time: time.UnixMilli(a.Began).UTC(), Token: a.Token, Action: a.Action, Via: cmp.Or(a.Via, "script"), Subject: a.Subject,
		Series: a.Series, Points: a.Points, Wide: len(a.Questions) > 0,
	}
}
