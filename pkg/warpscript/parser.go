package warpscript

import (
	"strings"
	"time"
	"unique"
)

// parser runs each statement as it is read, or adds it to the macro that is open.
type parser struct {
	*Stack
	lexer
	token
	// top says that the text is the script itself, whose lines errors give.
	top  bool
	open []*Macro
	// openedAt has the place of the <% of each open macro.
	openedAt []Place
}

// Problem is something wrong in the text of a macro.
type Problem struct {
	// Kind is UNKNOWN for the name of a function, which is then Text, and otherwise WS_EXCEPTION.
	Kind, Text string
	// Line is from 1. Start and End are places in it, from 0.
	Line, Start, End int
}

func (s *Stack) parse(text string, top bool) {
	p := &parser{Stack: s, lexer: newLexer(text), top: top}
	outer := s.statement
	for p.read() {
		p.take()
		s.statement = outer
	}
	if len(p.open) > 0 {
		p.failAt(p.openedAt[len(p.openedAt)-1], "<% is not closed by %>")
	}
}

// failAt fails for an earlier word than the last that was read.
func (p *parser) failAt(place Place, message string) {
	failure := &Error{Message: p.words(message)}
	if p.top {
		failure.Word = place
	}
	panic(failure)
}

// words makes a message that may follow the name of a function, such as EVAL.
func (p *parser) words(message string) string {
	if p.top {
		return message
	}
	return "failed: " + message
}

func (p *parser) read() bool {
	var ok bool
	var err error
	for {
		p.token, ok, err = p.lexer.next()
		if p.top && p.Timings {
			p.timeLines(ok)
		}
		if p.top && (ok || err != nil) {
			p.Stack.line, p.Stack.position = p.token.line, p.token.position
		}
		if p.count(1); err == nil {
			return ok
		}
		if strings.HasPrefix(p.lexer.line[p.at:], "*/") {
			p.at += 2
		} else {
			p.at = len(p.lexer.line)
		}
		p.refuse(Problem{Kind: "WS_EXCEPTION", Text: err.Error(), End: p.at - 1}, err.Error())
	}
}

// timeLines notes the end of each line that has just been left.
func (p *parser) timeLines(more bool) {
	left := p.token.line - p.Stack.line
	if !more {
		left++
	}
	for range left {
		p.Fit(8 * len(p.Elapsed))
		p.Elapsed = append(p.Elapsed, time.Since(p.Started).Nanoseconds())
	}
}

// refuse fails for the token; or in a macro that is audited notes the problem, and leaves the failure for when that runs.
func (p *parser) refuse(problem Problem, message string) {
	if !p.Auditing || len(p.open) == 0 {
		p.Failf("%s", p.words(message))
	}
	p.Alloc(1, 256)
	problem.Line, problem.Start = p.token.line, p.token.position-1
	p.Problems = append(p.Problems, problem)
	p.emit(Statement{Value: SlotOf(message)})
	p.emitStandard("MSGFAIL")
}

func (p *parser) emit(st Statement) {
	st.Line = int32(p.token.line)
	if p.top {
		st.Position = int32(p.token.position)
	}
	if len(p.open) > 0 {
		p.Alloc(1, 56)
		m := p.open[len(p.open)-1]
		if f := st.Function; f != nil && (f.shortcut == load || f.shortcut == store) && len(m.Statements) > 0 {
			last := &m.Statements[len(m.Statements)-1]
			if name, ok := last.Value.ref.(string); ok && len(name) < sharedBytes {
				last.variable = unique.Make(name)
			}
		}
		m.Statements = append(m.Statements, st)
	} else if st.Function != nil {
		p.unparsed = unparsed{after: &st, text: &p.lexer}
		p.call(&st)
	} else {
		p.PushSlot(st.Value)
	}
}

func (p *parser) emitCall(name string) {
	f := p.Lookup(name)
	if f == nil {
		message := "Unknown function " + quote(name)
		if nearest := p.Env.Library.Nearest(name); nearest != "" {
			message += "; did you mean " + nearest + "?"
		} else if strings.ContainsAny(name, "[]{}") {
			message += "; brackets and braces need spaces around them"
		}
		p.refuse(Problem{Kind: "UNKNOWN", Text: name, End: p.at}, message)
		return
	}
	p.emit(Statement{Function: f})
}

// emitStandard calls the function that some syntax stands for, whatever DEF has made of its name.
func (p *parser) emitStandard(name string) {
	f := p.Env.Library.Lookup(name)
	if f == nil {
		p.Failf("%s", p.words("Unknown function "+quote(name)))
	}
	p.emit(Statement{Function: f})
}

func (p *parser) take() {
	word := p.text
	if p.token.quoted {
		p.emit(Statement{Value: SlotOf(word)})
		return
	}
	switch v, err := literal(word); {
	case err != nil:
		p.Failf("%s", p.words(err.Error()))
	case v != nil:
		p.emit(Statement{Value: SlotOf(v)})
	case word == "<%":
		p.openedAt = append(p.openedAt, p.token.place())
		if p.open = append(p.open, &Macro{Secure: p.macro != nil && p.macro.Secure}); len(p.open) > MaxNesting {
			p.Failf("%s", p.words("macros nest deeper than the limit"))
		}
	case word == "%>":
		if len(p.open) == 0 {
			p.Failf("%s", p.words("%> closes no macro"))
		}
		m := p.open[len(p.open)-1]
		p.open = p.open[:len(p.open)-1]
		p.openedAt = p.openedAt[:len(p.openedAt)-1]
		p.Auditing = p.Auditing && len(p.open) > 0
		p.emit(Statement{Value: SlotOf(m)})
	case word == "<S":
		p.emit(Statement{Value: SlotOf(p.secureText())})
		p.emitStandard("SECURE")
	case strings.HasPrefix(word, "!$"):
		v, set := p.Variables[word[2:]]
		if !set {
			p.Failf("%s", p.words("there is no variable "+quote(word[2:])))
		}
		p.emit(Statement{Value: v})
	case word[0] == '$':
		p.emit(Statement{Value: SlotOf(word[1:])})
		p.emitStandard("LOAD")
	case word[0] == '@':
		p.emit(Statement{Value: SlotOf(word[1:])})
		p.emitStandard("RUN")
	default:
		p.emitCall(word)
	}
}

// secureText reads up to S>, and returns that as a script.
func (p *parser) secureText() string {
	var text []byte
	opened := p.token.place()
	for p.read() {
		if p.FitGrowing(len(text)); p.token.quoted {
			text = AppendQuoted(append(text, ' '), p.text)
		} else if p.text == "S>" {
			return string(text)
		} else {
			text = append(append(text, ' '), p.text...)
		}
	}
	p.failAt(opened, "<S is not closed by S>")
	return ""
}
