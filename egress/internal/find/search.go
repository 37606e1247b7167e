package find

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/weftdb/weft/egress/internal/choice"
	"github.com/weftdb/weft/egress/internal/gate"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// A search lists at most these many series, and classes.
const (
	maxSearchSeries  = 200
	maxSearchClasses = 10_000
)

// searchAnswer is the reply of /api/v0/search.
type searchAnswer struct {
	// Series and ClassCount count all that match.
	Series     int64 `json:"series"`
	ClassCount int   `json:"classCount"`
	// Classes and Listed are the first of them by name.
	Classes []service.NameCount `json:"classes"`
	Listed  []json.RawMessage   `json:"listed"`
}

// search serves /api/v0/search: the series of some selectors that have some words in their names.
func (f *Front) search(reply *api.Reply, r *http.Request) error {
	p := api.ParamsOf(r)
	caller, err := gate.Admit(f.Guard, r, p)
	if err != nil {
		return err
	}
	chosen := choice.Of(p, f.Querier.For(caller))
	s := &search{words: wordsOf(p), listedClass: p.String("class"), reserved: p.Flag("reserved"), groups: map[wordSet]*group{}}
	if !chosen.IsDistinct() {
		s.seen = map[keys.ID]bool{}
	}
	if err := p.Err(); err != nil {
		return err
	}
	ctx, pass, err := f.Censuses.Enter(r.Context(), caller.App, 0)
	if err != nil {
		return err
	}
	defer pass.Leave()

	err = chosen.EachPage(ctx, func(page []*record.Series) error {
		for _, series := range page {
			s.add(series)
		}
		return pass.Lease().Cover(ctx, s.bytes)
	})
	if err != nil {
		return err
	}
	return reply.WriteJSON(s.answer())
}

// search sorts series into groups by the words that they have.
type search struct {
	words words
	// listedClass, unless it is empty, is the only one whose series are listed.
	listedClass string
	groups      map[wordSet]*group
	// reserved says that the series count in which Weft keeps annotations, metrics' help and the like.
	reserved bool
	// seen is nil unless a series may come twice.
	seen map[keys.ID]bool
	// bytes is about the memory that the maps take.
	bytes int64
}

type group struct {
	classes map[string]int64
	// first holds the series that may be among the first by name.
	first []*record.Series
}

func (s *search) add(series *record.Series) {
	if !s.reserved && strings.HasPrefix(series.Class, gts.ReservedPrefix) {
		return
	}
	if s.seen != nil {
		if s.seen[series.ID] {
			return
		}
		s.seen[series.ID] = true
		s.bytes += nameBytes
	}
	has := s.words.foundIn(&series.Series)
	if has == 0 && len(s.words) > 0 {
		return
	}
	g := s.groups[has]
	if g == nil {
		g = &group{classes: map[string]int64{}}
		s.groups[has] = g
	}
	g.classes[series.Class]++
	if g.classes[series.Class] == 1 {
		s.bytes += nameBytes + int64(len(series.Class))
	}
	if s.listedClass == "" || s.listedClass == series.Class {
		g.consider(series)
	}
}

// consider keeps a series unless enough come before it.
func (g *group) consider(series *record.Series) {
	isFull := len(g.first) > maxSearchSeries // and has been sorted that far
	if isFull && byName(series, g.first[maxSearchSeries-1]) > 0 {
		return
	}
	g.first = append(g.first, series)
	if len(g.first) == maxSearchSeries+1 || len(g.first) == 2*maxSearchSeries {
		slices.SortFunc(g.first, byName)
		g.first = g.first[:maxSearchSeries+1]
	}
}

func byName(a, b *record.Series) int {
	if a.Class != b.Class {
		return strings.Compare(a.Class, b.Class)
	}
	return slices.CompareFunc(a.Labels, b.Labels, func(a, b gts.Label) int {
		if a.Key != b.Key {
			return strings.Compare(a.Key, b.Key)
		}
		return strings.Compare(a.Value, b.Value)
	})
}

func (s *search) answer() searchAnswer {
	classes := map[string]int64{}
	var first []*record.Series
	for _, has := range s.words.best(slices.Collect(maps.Keys(s.groups))) {
		for class, series := range s.groups[has].classes {
			classes[class] += series
		}
		first = append(first, s.groups[has].first...)
	}

	answer := searchAnswer{ClassCount: len(classes), Classes: []service.NameCount{}, Listed: []json.RawMessage{}}
	for i, class := range slices.SortedFunc(maps.Keys(classes), strings.Compare) {
		answer.Series += classes[class]
		if i < maxSearchClasses {
			answer.Classes = append(answer.Classes, service.NameCount{Name: class, Series: classes[class]})
		}
	}
	slices.SortFunc(first, byName)
	for _, series := range first[:min(len(first), maxSearchSeries)] {
		one := listing{format: "json", showUUID: true}
		answer.Listed = append(answer.Listed, one.appendSeries(nil, series))
	}
	return answer
}
