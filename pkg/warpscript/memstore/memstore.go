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

	"github.com/weftdb/weft/internal/base/javare"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
)

// Store is safe for concurrent use.
type Store struct {
	grants map[string]warpscript.Grant
	sealer cipher.AEAD

	mu sync.Mutex
	// series is by name. An entry is replaced, never changed.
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

func (s *Store) admit(token string, allows func(warpscript.Grant) bool) (warpscript.Grant, error) {
	grant, known := s.grants[token]
	if !known || !allows(grant) || (!grant.Expires.IsZero() && time.Now().After(grant.Expires)) {
		return grant, errors.New("the token is unknown, has expired or does not allow that")
	}
	return grant, nil
}

func reads(g warpscript.Grant) bool  { return g.Read }
func writes(g warpscript.Grant) bool { return g.Write }

// match returns the series that a grant reaches and a selector matches, by name.
func (s *Store) match(grant warpscript.Grant, selector gts.Selector) (all []stored, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(s.series)) {
		one := s.series[name]
		ok := one.App == grant.App && one.Labels.Includes(grant.Labels)
		for _, m := range selector.All() {
			if ok && err == nil {
				ok, err = matches(m, one.Attributes.With(one.Labels...).With(gts.Label{Value: one.Class}))
			}
		}
		if ok {
			all = append(all, one)
		}
	}
	return all, err
}

func matches(m gts.Matcher, pairs gts.Labels) (bool, error) {
	value, has := pairs.Get(m.Key)
	if m.Op != gts.Matches || !has {
		return has == (m.Op != gts.Absent) && (!has || value == m.Value), nil
	}
	re, err := javare.Compile(m.Value)
	if err != nil {
		return false, err
	}
	return re.Match(value)
}

// Find implements warpscript.Storage.
func (s *Store) Find(_ context.Context, token string, selector gts.Selector, visit func(warpscript.Metadata) error) error {
	grant, err := s.admit(token, reads)
	if err != nil {
		return err
	}
	all, err := s.match(grant, selector)
	for i := 0; i < len(all) && err == nil; i++ {
		err = visit(warpscript.MetadataOf(&all[i].Series))
	}
	return err
}

func keyOf(series *gts.Series) string { return string(series.AppendText(nil, false)) }

// Read implements warpscript.Storage.
func (s *Store) Read(_ context.Context, token string, series []warpscript.Metadata, span gts.Span, _ bool, visit func(int, *gts.Points) (bool, error)) error {
	grant, err := s.admit(token, reads)
	for i := 0; i < len(series) && err == nil; i++ {
		s.mu.Lock()
		one, found := s.series[keyOf(&gts.Series{App: grant.App, Class: series[i].Class, Labels: series[i].Labels})]
		s.mu.Unlock()
		if found && one.Labels.Includes(grant.Labels) && len(one.points.Within(span).Times) > 0 {
			_, err = visit(i, new(one.points.Within(span)))
		}
	}
	return err
}

// change hands apply a copy of each named series, which is empty if there is none yet, and keeps it if it then has points.
func (s *Store) change(token string, names []warpscript.Metadata, apply func(i int, one *stored)) error {
	grant, err := s.admit(token, writes)
	all := make([]gts.Series, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		all[i], err = gts.NewSeries(grant.App, names[i].Class, slices.Clone(names[i].Labels), grant.Labels)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := 0; i < len(all) && err == nil; i++ {
		one, found := s.series[keyOf(&all[i])]
		if !found {
			one.Series = all[i]
		}
		if apply(i, &one); one.points != nil {
			s.series[keyOf(&all[i])] = one
		}
	}
	return err
}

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
		one.points, one.LastActivity = joined(one.points, &series[i].Points), time.Now().UnixMilli()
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
	grant, err := s.admit(token, func(g warpscript.Grant) bool { return g.Delete })
	if err != nil {
		return nil, err
	}
	selector, err := gts.ParseSelector(text)
	if err != nil {
		return nil, err
	}
	return s.match(grant, selector)
}

// Deletable implements warpscript.Storage.
func (s *Store) Deletable(_ context.Context, token, selector string, visit func(warpscript.Metadata) error) error {
	all, err := s.deletable(token, selector)
	for i := 0; i < len(all) && err == nil; i++ {
		err = visit(warpscript.MetadataOf(&all[i].Series))
	}
	return err
}

// Delete implements warpscript.Storage.
func (s *Store) Delete(_ context.Context, token, selector string, span gts.Span) (int, error) {
	all, err := s.deletable(token, selector)
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := 0; i < len(all) && err == nil; i++ {
		key := keyOf(&all[i].Series)
		if one, found := s.series[key]; !found || span == gts.AllTime() {
			delete(s.series, key)
		} else {
			one.points = joined(new(one.points.Within(gts.AllTime().Before(span.First))), new(one.points.Within(gts.AllTime().After(span.Last))))
			s.series[key] = one
		}
	}
	return len(all), err
}
