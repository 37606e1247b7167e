// Package memstore is a warpscript.Storage in memory, for programs and tests that run scripts over data of their own.
package memstore

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
)

// Store is safe for concurrent use.
type Store struct {
	grants map[string]warpscript.Grant
	sealer cipher.AEAD

	// mu guards series, which is by name. An entry is replaced, never changed.
	mu     sync.Mutex
	series map[string]stored
}

type stored struct {
	gts.Series
	points *gts.Points
}

// New returns an empty store that knows those tokens.
func New(grants map[string]warpscript.Grant) *Store {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // none of these fails
	block, _ := aes.NewCipher(key)
	sealer, _ := cipher.NewGCMWithRandomNonce(block)
	return &Store{grants: grants, sealer: sealer, series: map[string]stored{}}
}

// Seal implements warpscript.Sealer.
func (s *Store) Seal(purpose string, plain []byte) []byte {
	return s.sealer.Seal(nil, nil, plain, []byte(purpose))
}

// Open implements warpscript.Sealer.
func (s *Store) Open(purpose string, sealed []byte) ([]byte, error) {
	return s.sealer.Open(nil, nil, sealed, []byte(purpose))
}

// Inspect implements warpscript.Storage.
func (s *Store) Inspect(_ context.Context, token string) (warpscript.Grant, error) {
	return s.admit(token, func(warpscript.Grant) bool { return true })
}

// admit returns the grant of a token that is valid and allows something.
func (s *Store) admit(token string, allows func(warpscript.Grant) bool) (warpscript.Grant, error) {
	grant, known := s.grants[token]
	expired := !grant.Expires.IsZero() && time.Now().After(grant.Expires)
	if !known || expired || !allows(grant) {
		return grant, errors.New("the token is unknown, has expired or does not allow that")
	}
	return grant, nil
}

func reads(g warpscript.Grant) bool   { return g.Read }
func writes(g warpscript.Grant) bool  { return g.Write }
func deletes(g warpscript.Grant) bool { return g.Delete }

// matching returns the series that a grant reaches and a selector matches, in the order of their names.
func (s *Store) matching(grant warpscript.Grant, selector gts.Selector) ([]stored, error) {
	compiled, err := match.Compile(selector)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var all []stored
	for _, name := range slices.Sorted(maps.Keys(s.series)) {
		one := s.series[name]
		if one.App != grant.App || !one.Labels.Includes(grant.Labels) {
			continue
		}
		matches, err := compiled.Matches(&one.Series, match.LabelsAndAttributes)
		if err != nil {
			return nil, err
		}
		if matches {
			all = append(all, one)
		}
	}
	return all, nil
}

func visitAll(all []stored, visit func(warpscript.Metadata) error) error {
	for i := range all {
		if err := visit(warpscript.MetadataOf(&all[i].Series)); err != nil {
			return err
		}
	}
	return nil
}

// Find implements warpscript.Storage.
func (s *Store) Find(_ context.Context, token string, selector gts.Selector, visit func(warpscript.Metadata) error) error {
	grant, err := s.admit(token, reads)
	if err != nil {
		return err
	}
	all, err := s.matching(grant, selector)
	if err != nil {
		return err
	}
	return visitAll(all, visit)
}

func keyOf(series *gts.Series) string { return string(series.AppendText(nil, false)) }

// Read implements warpscript.Storage.
func (s *Store) Read(
	_ context.Context, token string, series []warpscript.Metadata, span gts.Span, _ bool, visit func(int, *gts.Points) (bool, error),
) error {
	grant, err := s.admit(token, reads)
	if err != nil {
		return err
	}
	for i, name := range series {
		key := keyOf(&gts.Series{App: grant.App, Class: name.Class, Labels: name.Labels})
		s.mu.Lock()
		one, found := s.series[key]
		s.mu.Unlock()
		if !found || !one.Labels.Includes(grant.Labels) {
			continue
		}
		points := one.points.Within(span)
		if points.Len() == 0 {
			continue
		}
		if _, err := visit(i, &points); err != nil {
			return err
		}
	}
	return nil
}

// change hands apply a copy of each named series, which is empty if there is none yet, and keeps it if it then has points.
// If one name is refused, nothing changes.
func (s *Store) change(token string, names []warpscript.Metadata, apply func(i int, one *stored)) error {
	grant, err := s.admit(token, writes)
	if err != nil {
		return err
	}
	all := make([]gts.Series, len(names))
	for i, name := range names {
		all[i], err = gts.NewSeries(grant.App, name.Class, slices.Clone(name.Labels), grant.Labels)
		if err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range all {
		key := keyOf(&all[i])
		one, found := s.series[key]
		if !found {
			one.Series = all[i]
		}
		apply(i, &one)
		if one.points != nil {
			s.series[key] = one
		}
	}
	return nil
}

// joined returns a sorted copy of the points of some parts, which may be nil. Of two at one time the later is kept.
func joined(parts ...*gts.Points) *gts.Points {
	all := new(gts.Points)
	for _, part := range parts {
		if part != nil {
			all.AppendAll(part, part.Len())
		}
	}
	all.Sort()
	return all
}

// Update implements warpscript.Storage.
func (s *Store) Update(_ context.Context, token string, series []*warpscript.Encoder) error {
	names := make([]warpscript.Metadata, len(series))
	for i, e := range series {
		names[i] = e.Metadata
	}
	return s.change(token, names, func(i int, one *stored) {
		one.points = joined(one.points, &series[i].Points)
		one.LastActivity = time.Now().UnixMilli()
	})
}

// Meta implements warpscript.Storage.
func (s *Store) Meta(_ context.Context, token string, series []warpscript.Metadata, merge bool) error {
	return s.change(token, series, func(i int, one *stored) {
		if !merge {
			one.Attributes = nil
		}
		one.Attributes = one.Attributes.Merged(series[i].Attributes)
	})
}

func (s *Store) deletable(token, text string) ([]stored, error) {
	grant, err := s.admit(token, deletes)
	if err != nil {
		return nil, err
	}
	selector, err := gts.ParseSelector(text)
	if err != nil {
		return nil, err
	}
	return s.matching(grant, selector)
}

// Deletable implements warpscript.Storage.
func (s *Store) Deletable(_ context.Context, token, selector string, visit func(warpscript.Metadata) error) error {
	all, err := s.deletable(token, selector)
	if err != nil {
		return err
	}
	return visitAll(all, visit)
}

// Delete implements warpscript.Storage.
func (s *Store) Delete(_ context.Context, token, selector string, span gts.Span) (int, error) {
	all, err := s.deletable(token, selector)
	if err != nil {
		return 0, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range all {
		key := keyOf(&all[i].Series)
		one, found := s.series[key]
		if !found || span == gts.AllTime() {
			delete(s.series, key)
			continue
		}
		before := one.points.Within(gts.AllTime().Before(span.First))
		after := one.points.Within(gts.AllTime().After(span.Last))
		one.points = joined(&before, &after)
		s.series[key] = one
	}
	return len(all), nil
}
