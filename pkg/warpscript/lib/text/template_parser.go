package text

import (
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// The kinds of node and of tag. Those that have a sign in a template are that sign.
const (
	literal    = 0
	escaped    = 1
	raw        = '&'
	section    = '#'
	inverted   = '^'
	end        = '/'
	comment    = '!'
	delimiters = '='
)

// node is a text, or a tag with a name. A section has a body.
type node struct {
	kind byte
	text string
	body []node
}

type templateParser struct {
	s                *ws.Stack
	rest             string
	opening, closing string
	// midLine says that the line has a tag before rest.
	midLine bool
}

func (p *templateParser) parse() []node { return p.nodes(nil, 0) }

// nodes reads up to the end of a section, or without one of the template.
func (p *templateParser) nodes(within *node, depth int) (nodes []node) {
	for {
		p.s.Nest(depth)
		p.s.Alloc(2, 48)
		text, rest, found := strings.Cut(p.rest, p.opening)
		if !found {
			if within != nil {
				p.s.Failf("finds no end to the section '%.80s'", within.text)
			}
			return append(nodes, node{text: text})
		}
		p.rest = rest
		tag := p.tag()
		if tag.kind == section || tag.kind == inverted || tag.kind == end {
			text = p.dropLine(text, tag.kind)
		} else {
			p.midLine = true
		}
		switch nodes = append(nodes, node{text: text}); tag.kind {
		case end:
			if within == nil || within.text != tag.text {
				p.s.Failf("finds the end of '%.80s', which is not the section that is open", tag.text)
			}
			return nodes
		case section, inverted:
			tag.body = p.nodes(&tag, depth+1)
		case comment, delimiters:
			continue
		}
		nodes = append(nodes, tag)
	}
}

// dropLine removes the line of a tag that is alone on it, and returns what is left of the text before the tag.
func (p *templateParser) dropLine(before string, _ byte) string {
	kept, after := strings.TrimRight(before, " \t"), strings.TrimLeft(p.rest, " \t\r")
	alone := (strings.HasSuffix(kept, "\n") || (kept == "" && !p.midLine)) && (after == "" || after[0] == '\n')
	if p.midLine = !alone; !alone {
		return before
	}
	p.rest = strings.TrimPrefix(after, "\n")
	return kept
}

// tag reads what follows an opening delimiter.
func (p *templateParser) tag() node {
	closing := p.closing
	if strings.HasPrefix(p.rest, "{") {
		closing = "}" + closing
	}
	inside, rest, closed := strings.Cut(p.rest, closing)
	if !closed || inside == "" {
		p.s.Failf("finds a tag that is empty or has no %s", closing)
	}
	p.rest = rest
	tag := node{kind: inside[0], text: strings.TrimSpace(inside[1:])}
	switch tag.kind {
	case raw, section, inverted, end, comment:
	case '{':
		tag.kind = raw
	case '>', '<':
		p.s.Failf("cannot include another template")
	case delimiters:
		pair := strings.SplitN(strings.TrimSpace(strings.TrimSuffix(tag.text, "=")), " ", 2)
		if len(pair) != 2 {
			p.s.Failf("expects two delimiters, as in {{=<%% %%>=}}")
		}
		p.opening, p.closing = pair[0], strings.TrimSpace(pair[1])
	default:
		tag.kind, tag.text = escaped, strings.TrimSpace(inside)
	}
	return tag
}
