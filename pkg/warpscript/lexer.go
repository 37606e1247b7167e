package warpscript

import (
	"errors"
	"math/big"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// token is a word, or a string that has been decoded.
type token struct {
	text           string
	quoted         bool
	line, position int
}

// lexer cuts a script into tokens, one at a time, since each runs before the next is read.
type lexer struct {
	rest string // after the current line
	line string
	at   int
	// number is that of the current line.
	number int
}

func newLexer(text string) lexer { return lexer{rest: strings.TrimPrefix(text, "\uFEFF")} }

func (l *lexer) nextLine() bool {
	if l.rest == "" {
		return false
	}
	end := strings.IndexAny(l.rest, "\r\n")
	if end < 0 {
		l.line, l.rest = l.rest, ""
	} else if l.line, l.rest = l.rest[:end], l.rest[end:]; strings.HasPrefix(l.rest, "\r\n") {
		l.rest = l.rest[2:]
	} else {
		l.rest = l.rest[1:]
	}
	l.at, l.number = 0, l.number+1
	return true
}

func isBlank(r rune) bool { return r <= ' ' }

// next returns the next token, or false at the end. With an error the token says where.
func (l *lexer) next() (t token, ok bool, err error) {
	for {
		rest := strings.TrimLeftFunc(l.line[l.at:], isBlank)
		l.at = len(l.line) - len(rest)
		t = token{line: l.number, position: l.at + 1}
		switch {
		case rest == "" || rest[0] == '#' || strings.HasPrefix(rest, "//"):
			if !l.nextLine() {
				return t, false, nil
			}
		case strings.HasPrefix(rest, "*/"):
			return t, false, errors.New("*/ closes no comment")
		case strings.HasPrefix(rest, "/*"):
			if l.at += 2; !l.skipComment() {
				return t, false, errors.New("a comment is not closed; */ needs a space or the line's end after it")
			}
		case rest[0] == '\'' || rest[0] == '"':
			t.text, err = l.quoted(rest)
			t.quoted = true
			return t, err == nil, err
		default:
			if t.text = rest; strings.IndexFunc(rest, isBlank) > 0 {
				t.text = rest[:strings.IndexFunc(rest, isBlank)]
			}
			if l.at += len(t.text); t.text == "<'" {
				t.text, err = l.multiline()
				t.quoted = true
			}
			return t, err == nil, err
		}
	}
}

// closer returns the index in text of the first mark that has a space, or nothing but blanks, after it; or -1.
func closer(text, mark string) int {
	for at := 0; ; at++ {
		i := strings.Index(text[at:], mark)
		if at += i; i < 0 {
			return -1
		} else if after := text[at+len(mark):]; strings.HasPrefix(after, " ") || strings.TrimLeftFunc(after, isBlank) == "" {
			return at
		}
	}
}

func (l *lexer) skipComment() bool {
	for more := true; more; more = l.nextLine() {
		if end := closer(l.line[l.at:], "*/"); end >= 0 {
			l.at += end + 2
			return true
		}
	}
	return false
}

func (l *lexer) quoted(rest string) (string, error) {
	end := closer(rest[1:], rest[:1])
	if end < 0 {
		return "", errors.New("a string is not closed; its quote needs a space or the line's end after it")
	}
	l.at += end + 2
	text, err := url.PathUnescape(rest[1 : 1+end])
	if err != nil {
		return "", errors.New("a string has a % without two hex digits; write % as %25")
	}
	return strings.ToValidUTF8(text, "\uFFFD"), nil
}

func (l *lexer) multiline() (string, error) {
	if strings.TrimFunc(l.line, isBlank) != "<'" {
		return "", errors.New("<' must be alone on its line")
	}
	var text strings.Builder
	for l.nextLine() {
		if strings.TrimFunc(l.line, isBlank) == "'>" {
			l.at = len(l.line)
			return text.String(), nil
		} else if text.Len() > 0 {
			text.WriteByte('\n')
		}
		text.WriteString(l.line)
	}
	return "", errors.New("<' is not closed by '> alone on a line")
}

var doubleForm = regexp.MustCompile(`^[-+]?(Infinity|\d+(\.\d*)?([eE][-+]?\d+)?)$`)

// literal returns the number or the boolean that a word spells, if it is one.
func literal(word string) (v any, err error) {
	switch digits := strings.TrimLeft(word, "+-"); {
	case strings.EqualFold(word, "T") || strings.EqualFold(word, "true"):
		return true, nil
	case strings.EqualFold(word, "F") || strings.EqualFold(word, "false"):
		return false, nil
	case digits == "" || (digits[0]-'0' > 9 && digits != "Infinity"):
		return nil, nil
	case len(word) > 2 && (word[:2] == "0x" || word[:2] == "0b"):
		wide, ok := new(big.Int).SetString(word[2:min(len(word), 1024)], map[byte]int{'x': 16, 'b': 2}[word[1]])
		if !ok || len(word) > 1024 {
			return nil, errors.New(quote(word) + " is not a number")
		}
		return int64(wide.And(wide, new(big.Int).SetUint64(1<<64-1)).Uint64()), nil
	case len(word)-len(digits) <= 1 && strings.Trim(digits, "0123456789") == "":
		if v, err = strconv.ParseInt(word, 10, 64); err != nil {
			return nil, errors.New(quote(word) + " does not fit in a LONG")
		}
	case doubleForm.MatchString(word):
		v, _ = strconv.ParseFloat(word, 64) // one out of range is infinite
	}
	return v, nil
}
