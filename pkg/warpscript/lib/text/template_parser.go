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
	// lines counts the line ends read.
	lines int
}

// line is what decides the white space that is dropped around sections. The rules are mustache.java's, which scripts
// rely on, and not quite those of Mustache's specification.
type line struct {
	// blank says that it has no text so far but white space, and untagged that it has no tag.
	blank, untagged bool
	// joined drops its end if it stays blank.
	joined bool
}

func (p *templateParser) parse() []node { return p.nodes(nil, line{blank: true, untagged: true}, 0) }

// nodes reads up to the end of a section, or without one of the template.
func (p *templateParser) nodes(within *node, l line, depth int) (nodes []node) {
	for {
		p.s.Nest(depth)
		p.s.Alloc(3, 48)
		text, rest, found := strings.Cut(p.rest, p.opening)
		whole, last := p.advance(&l, text)
		if !found {
			if within != nil {
				p.s.Failf("finds no end to the section '%.80s'", within.text)
			}
			return append(nodes, node{text: whole}, node{text: last})
		}
		p.rest = rest
		tag := p.tag()
		switch tag.kind {
		case end:
			if within == nil || within.text != tag.text {
				p.s.Failf("finds the end of '%.80s', which is not the section that is open", tag.text)
			} else if l.blank && l.untagged {
				last = ""
			}
			return append(nodes, node{text: whole}, node{text: last})
		case section, inverted:
			first := p.lines
			tag.body = p.nodes(&tag, line{blank: true, untagged: l.blank && l.untagged, joined: true}, depth+1)
			if l.joined = p.lines > first; l.joined && l.blank {
				last = ""
			}
		case comment, delimiters:
			tag = node{}
		}
		nodes, l.untagged = append(nodes, node{text: whole}, node{text: last}, tag), false
	}
}

// advance reads a text, and returns its whole lines and what follows them.
func (p *templateParser) advance(l *line, text string) (whole, last string) {
	isBlank := func(text string) bool { return strings.TrimLeft(text, " \t\r") == "" }
	cut := strings.LastIndexByte(text, '\n') + 1
	if whole, last = text[:cut], text[cut:]; whole != "" {
		p.lines += strings.Count(whole, "\n")
		if first, others, _ := strings.Cut(whole, "\n"); l.joined && l.blank && isBlank(first) {
			p.s.Alloc(len(whole), 1)
			whole = strings.TrimSuffix(first, "\r") + others
		}
		*l = line{blank: true, untagged: true}
	}
	l.blank = l.blank && isBlank(last)
	return whole, last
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
