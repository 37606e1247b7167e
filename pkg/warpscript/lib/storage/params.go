package storage

import (
	"time"

	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
)

// params reads a map of parameters. One that is NULL counts as absent.
type params struct {
	s *warpscript.Stack
	m *warpscript.Map
}

// named gives the items of a list the names that they have in a map.
func named(s *warpscript.Stack, items []any, names ...string) params {
	p := params{s, warpscript.NewMap()}
	for i, item := range items {
		p.m.Put(names[i], item)
	}
	return p
}

func (p params) has(name string) bool { return p.m.Value(name) != nil }

func (p params) flag(name string) bool { return p.m.Value(name) == true }

func (p params) text(name string) string {
	return warpscript.As[string](p.s, p.m.Value(name), "'"+name+"' (STRING)")
}

func (p params) list(name string) []any {
	return warpscript.As[*warpscript.List](p.s, p.m.Value(name), "'"+name+"' (LIST)").Items
}

func (p params) long(name string, absent int64) int64 {
	if !p.has(name) {
		return absent
	}
	return warpscript.As[int64](p.s, p.m.Value(name), "'"+name+"' (LONG)")
}

func (p params) atLeast(name string, least int64) int64 {
	v := p.long(name, least)
	if v < least {
		p.s.Failf("expects '%s' to be %d or more, and got %d", name, least, v)
	}
	return v
}

// parsed returns a long, or what parse makes of a string, or nil.
func (p params) parsed(name string, parse func(string) (int64, error)) *int64 {
	if text, ok := p.m.Value(name).(string); ok {
		v, err := parse(text)
		if err != nil {
			p.s.Failf("cannot read '%s', which is '%s': %v", name, gts.Excerpt(text), err)
		}
		return &v
	} else if !p.has(name) {
		return nil
	}
	return new(p.long(name, 0))
}

func parseTime(text string) (int64, error) {
	if text == "now" {
		return time.Now().UnixMicro(), nil
	}
	return gts.ParseTime(text)
}

// selectors reads 'selectors', 'selector', or 'class' and 'labels'.
func (p params) selectors() (all []gts.Selector) {
	texts := []any{p.m.Value("selector")}
	switch {
	case p.has("selectors"):
		texts = p.list("selectors")
	case p.has("selector"):
	case p.has("class") || p.has("labels"):
		return []gts.Selector{p.classAndLabels()}
	default:
		p.s.Failf("expects 'selector', 'selectors', or 'class' and 'labels'")
	}
	for _, text := range texts {
		p.s.Tick()
		selector, err := gts.ParseSelector(warpscript.As[string](p.s, text, "a selector (STRING)"))
		p.s.Must(err)
		all = append(all, selector)
	}
	return all
}

// classAndLabels reads conditions that are not escaped, each of which may start with = or ~.
func (p params) classAndLabels() gts.Selector {
	selector := gts.Selector{Class: gts.ClassMatcher(p.text("class"))}
	for _, l := range p.s.AsLabels(p.m.Value("labels"), "'labels'") {
		if l.Key == "" {
			p.s.Failf("expects each of 'labels' to have a name")
		}
		if !gts.IsInternal(l.Key) {
			selector.Matchers = append(selector.Matchers, gts.KeyMatcher(l.Key, l.Value))
		}
	}
	p.s.Must(selector.Check())
	return selector
}
