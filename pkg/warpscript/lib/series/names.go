package series

import (
	"strings"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

func names() []ws.Function {
	const changing = "GTS|GTSENCODER|LIST changes:MAP → GTS|GTSENCODER|LIST"
	return []ws.Function{
		{Name: "NAME", Signature: "GTS|GTSENCODER → STRING", Help: "Gives a series' class.",
			Example: "NEWGTS 'a' RENAME NAME", Gives: `["a"]`, Run: func(s *ws.Stack) { s.Push(metadataOf(s, s.Pop()).Class) }},
		{Name: "LABELS", Signature: "GTS|GTSENCODER → MAP", Help: "Gives a copy of a series' labels.",
			Example: "NEWGTS { 'k' 'v' } RELABEL LABELS", Gives: `[{"k":"v"}]`, Run: func(s *ws.Stack) { s.Push(linkedMap(metadataOf(s, s.Pop()).Labels)) }},
		{Name: "ATTRIBUTES", Signature: "GTS|GTSENCODER → MAP", Help: "Gives a copy of a series' attributes.",
			Example: "NEWGTS { 'k' 'v' } SETATTRIBUTES ATTRIBUTES", Gives: `[{"k":"v"}]`, Run: func(s *ws.Stack) { s.Push(linkedMap(metadataOf(s, s.Pop()).Attributes)) }},
		{Name: "LASTACTIVITY", Signature: "GTS|GTSENCODER → LONG", Help: "Gives the time at which a stored series was last written, or 0 if that is not known.",
			Example: "NEWGTS LASTACTIVITY", Gives: "[0]", Run: func(s *ws.Stack) { s.PushLong(1000 * metadataOf(s, s.Pop()).LastActivity) }},
		{Name: "RENAME", Signature: "GTS|GTSENCODER|LIST class:STRING → GTS|GTSENCODER|LIST", Help: "Sets the class, in place. One that starts with + is added to the end of the old one.",
			Example: "NEWGTS 'a' RENAME '+.b' RENAME NAME", Gives: `["a.b"]`, Run: rename},
		{Name: "RELABEL", Signature: changing, Help: "Sets labels, in place. An empty or NULL value removes its label, and a NULL key first removes them all.",
			Example: "NEWGTS { 'a' '1' 'b' '2' } RELABEL { 'a' '' } RELABEL LABELS", Gives: `[{"b":"2"}]`,
			Run: func(s *ws.Stack) { relabel(s, func(md *ws.Metadata) *gts.Labels { return &md.Labels }) }},
		{Name: "SETATTRIBUTES", Signature: changing, Help: "Is RELABEL for attributes.",
			Example: "NEWGTS { 'a' '1' } SETATTRIBUTES { NULL NULL 'b' '2' } SETATTRIBUTES ATTRIBUTES", Gives: `[{"b":"2"}]`,
			Run: func(s *ws.Stack) { relabel(s, func(md *ws.Metadata) *gts.Labels { return &md.Attributes }) }},
	}
}

// linkedMap returns labels in the order of Java's HashMap, in a map that adds further keys at its end.
func linkedMap(labels gts.Labels) *ws.Map {
	m := ws.NewMap()
	for _, e := range ws.MapOfLabels(labels).Entries() {
		m.Put(e.Key, e.Value)
	}
	return m
}

func rename(s *ws.Stack) {
	class, suffix := strings.CutPrefix(s.Text("a class"), "+")
	ws.Each(s, seriesOrEncoder, func(v any) any {
		md := metadataOf(s, v)
		md.Source = nil
		if suffix {
			s.Alloc(1, len(md.Class)+len(class))
			md.Class += class
		} else {
			md.Class = class
		}
		return v
	})
}

func relabel(s *ws.Stack, field func(*ws.Metadata) *gts.Labels) {
	var changes gts.Labels
	reset := false
	for _, e := range s.Map("the changes").Entries() {
		value := ""
		if e.Value != nil {
			value = ws.As[string](s, e.Value, "values that are strings or NULL")
		}
		if e.Key == nil {
			reset = true
		} else {
			changes = append(changes, gts.Label{Key: ws.As[string](s, e.Key, "keys that are strings or NULL"), Value: value})
		}
	}
	changes = gts.NewLabels(changes...)
	ws.Each(s, seriesOrEncoder, func(v any) any {
		labels := field(metadataOf(s, v))
		if s.Alloc(len(changes), 32); reset {
			*labels = nil
		}
		*labels = labels.Merged(changes)
		return v
	})
}
