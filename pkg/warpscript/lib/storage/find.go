package storage

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
)

const findForms = "[ token:STRING class:STRING labels:MAP ] | parameters:MAP"

func finding() []warpscript.Function {
	return []warpscript.Function{
		{Name: "FIND", Signature: findForms + " → LIST<GTS>",
			Help: "Gives the series that match, without points. A class or label that starts with ~ is a regular expression. " +
				"The map takes token, class and labels or selector or selectors, gskip, gcount, active.after and quiet.after.",
			Example: tryFill + "[ $token '~example.te.*' { 'room' 'a' } ] FIND <% NAME %> FOREACH", Gives: `["example.temp"]`, Run: func(s *warpscript.Stack) {
				p := findParams(s)
				s.Push(warpscript.ListOf(withUUIDs(p, p.find().series)))
			}},
		{Name: "FINDSETS", Signature: findForms + " → classes:LIST labels:MAP attributes:MAP",
			Help:    "Gives the classes of the series that match, and the values of each of their labels and attributes.",
			Example: tryFill + "[ $token 'example.temp' {} ] FINDSETS DROP 'room' GET", Gives: `[["a"],["example.temp"]]`, Run: func(s *warpscript.Stack) {
				c := takeCensus(findParams(s))
				lists := func(set *warpscript.Set) any { return warpscript.NewList(set.Items()...) }
				s.Push(warpscript.NewList(c.classes.Keys()...), mapSets(c.labels, lists), mapSets(c.attributes, lists))
			}},
		{Name: "FINDSTATS", Signature: findForms + " → MAP", Help: "Counts the series that match, their classes, and the names and values of their labels. The counts are exact.",
			Example: tryFill + "[ $token 'example.temp' {} ] FINDSTATS 'per.class.estimate' GET", Gives: `[{"example.temp":1}]`, Run: findStats},
		{Name: "METASET", Signature: "[ token:STRING class:STRING labels:MAP notbefore:LONG notafter:LONG maxduration:LONG ttl:LONG ] → STRING",
			Help: "Gives a sealed text with which FETCH reads, without a token, the series that match now. The three bounds may be NaN; " +
				"a negative maxduration is a number of points.",
			Example: fill + "{ 'metaset' [ $token 'example.temp' {} NaN 20 NaN 1 h ] METASET 'end' 99 'count' 9 } FETCH <% TICKLIST %> FOREACH", Gives: `[[20,10]]`, Run: makeMetaSet},
	}
}

func findParams(s *warpscript.Stack) params {
	const what = "[ token class labels ] or a map of parameters"
	if warpscript.Is[*warpscript.Map](s) {
		p := params{s, s.Map(what)}
		if p.has("token") && (p.has("selector") || p.has("selectors") || p.has("class")) {
			return p
		}
		return named(s, append(s.PopN(2), p.m), "token", "class", "labels")
	}
	items := s.List(what).Items
	if len(items) != 3 && len(items) != 4 {
		s.Failf("expects %s, and got a list of %d", what, len(items))
	}
	return named(s, items, "token", "class", "labels", "showuuid")
}

// each visits the series that the parameters select, each once. It may leave out those that have no point during a span.
// It reports whether their keys can be read.
func (p params) each(during gts.Span, visit func(warpscript.Metadata, warpscript.SeriesKey)) (keyed bool) {
	token, selectors, active := p.text("token"), p.selectors(), gts.AllTime()
	skip, left := p.long("gskip", 0), p.long("gcount", math.MaxInt64)
	if active.First = p.long("active.after", math.MinInt64) / 1000; p.has("quiet.after") {
		active = active.Before(p.long("quiet.after", 0) / 1000)
	}
	seen := map[string]bool{}
	var key warpscript.SeriesKey
	for _, selector := range selectors {
		list := func(visit visitor) error { return findDuring(p.s, token, selector, during, &key, visit) }
		walk(p.s, list, func(m warpscript.Metadata) bool {
			if left > 0 && active.Contains(m.LastActivity) && (len(selectors) == 1 || firstTime(p.s, seen, m)) {
				if skip--; skip < 0 {
					skip, left = 0, left-1
					visit(m, key)
				}
			}
			return left > 0
		})
	}
	_, hasKeys := p.s.Env.Storage.(warpscript.BatchReader)
	return hasKeys && len(selectors) == 1
}

// findDuring searches in the best way that the storage has. If that gives keys, it sets key before each visit.
func findDuring(s *warpscript.Stack, token string, selector gts.Selector, span gts.Span, key *warpscript.SeriesKey, visit visitor) error {
	if finder, ok := storageOf(s).(warpscript.BatchReader); ok {
		return finder.FindKeys(s.Context(), token, selector, span, func(m warpscript.Metadata, found warpscript.SeriesKey) error {
			*key = found
			return visit(m)
		})
	}
	if finder, ok := storageOf(s).(warpscript.TimeFinder); ok && span != gts.AllTime() {
		return finder.FindDuring(s.Context(), token, selector, span, visit)
	}
	return storageOf(s).Find(s.Context(), token, selector, visit)
}

type visitor = func(warpscript.Metadata) error

// walk has a storage list series to visit, which may fail the function, until that returns false.
func walk(s *warpscript.Stack, list func(visitor) error, visit func(warpscript.Metadata) bool) {
	var failure *warpscript.Error
	more := true
	err := list(func(m warpscript.Metadata) error {
		if failure = s.Catch(func() { s.Tick(); more = visit(m) }); failure != nil || !more {
			return errors.New("no more are wanted")
		}
		return nil
	})
	if failure != nil {
		s.Must(failure)
	} else if more {
		s.Must(err)
	}
}

func nameOf(m warpscript.Metadata) []byte {
	return m.Labels.AppendText(append(gts.AppendEscaped(nil, m.Class), '{'))
}

func firstTime(s *warpscript.Stack, seen map[string]bool, m warpscript.Metadata) bool {
	name := nameOf(m)
	if seen[string(name)] {
		return false
	}
	s.Alloc(1, 32+len(name))
	seen[string(name)] = true
	return true
}

// find returns the series that the parameters select.
func (p params) find() chosen { return p.findDuring(gts.AllTime()) }

// findDuring is find, but may leave out the series that have no point in a span.
func (p params) findDuring(span gts.Span) (all chosen) {
	read := warpscript.State[seriesRead](p.s)
	keyed := p.each(span, func(m warpscript.Metadata, key warpscript.SeriesKey) {
		countSeries(p.s, read, &m)
		all.series = append(all.series, &warpscript.Series{Metadata: m})
		all.keys = append(all.keys, key)
	})
	if !keyed {
		all.keys = nil
	}
	return all
}

// withUUIDs adds, if asked, an attribute that is the same each time for one series.
func withUUIDs(p params, all []*warpscript.Series) []*warpscript.Series {
	if !p.flag("showuuid") {
		return all
	}
	for _, g := range all {
		h := sha256.Sum256(nameOf(g.Metadata))
		g.Attributes = g.Attributes.With(gts.Label{Key: ".uuid", Value: fmt.Sprintf("%x-%x-%x-%x-%x", h[:4], h[4:6], h[6:8], h[8:10], h[10:16])})
	}
	return all
}

// census counts the series of each class, and has the values of each key. It does not count against Limits.Series.
type census struct {
	series             int64
	classes            *warpscript.Map
	labels, attributes map[string]*warpscript.Set
}

func takeCensus(p params) *census {
	c := &census{0, warpscript.NewHashMap(), map[string]*warpscript.Set{}, map[string]*warpscript.Set{}}
	add := func(sets map[string]*warpscript.Set, labels gts.Labels) {
		for _, l := range labels {
			if sets[l.Key] == nil {
				p.s.Alloc(1, 512)
				sets[l.Key] = warpscript.NewSet()
			}
			if sets[l.Key].Add(l.Value) {
				p.s.Alloc(1, 128+len(l.Value))
			}
		}
	}
	p.each(gts.AllTime(), func(m warpscript.Metadata, _ warpscript.SeriesKey) {
		before, _ := c.classes.Value(m.Class).(int64)
		if c.series++; c.classes.Put(m.Class, before+1) {
			p.s.Alloc(1, 128+len(m.Class))
		}
		add(c.labels, m.Labels)
		add(c.attributes, m.Attributes)
	})
	return c
}

func mapSets(sets map[string]*warpscript.Set, f func(*warpscript.Set) any) *warpscript.Map {
	m := warpscript.NewHashMap()
	for _, key := range slices.Sorted(maps.Keys(sets)) {
		m.Put(key, f(sets[key]))
	}
	return m
}

func findStats(s *warpscript.Stack) {
	c, values := takeCensus(findParams(s)), map[any]bool{}
	perLabel := mapSets(c.labels, func(set *warpscript.Set) any {
		for _, value := range set.Items() {
			values[value] = true
		}
		return int64(set.Len())
	})
	s.Push(warpscript.NewHashMap("gts.estimate", c.series, "classes.estimate", int64(c.classes.Len()), "per.class.estimate", c.classes,
		"labelnames.estimate", int64(len(c.labels)), "labelvalues.estimate", int64(len(values)), "per.label.value.estimate", perLabel, "error.rate", 0.0))
}
