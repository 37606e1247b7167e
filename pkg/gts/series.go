package gts

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

// Series is a series' name and what is known about it. App, Class and Labels are its identity.
type Series struct {
	App          string
	Class        string
	Labels       Labels
	Attributes   Labels
	LastActivity int64 // milliseconds since 1970
}

// ParseSeries reads class{labels} as a series of app, with the labels of forced put over its own.
// Internal labels in the text are dropped.
func ParseSeries(text []byte, app string, forced Labels) (Series, error) {
	class, rest, opened := bytes.Cut(text, []byte("{"))
	pairs, closed := bytes.CutSuffix(rest, []byte("}"))
	if !opened || !closed {
		return Series{}, errors.New("a series is written class{labels}")
	}
	name, err := unescapeString(class)
	if err != nil {
		return Series{}, fmt.Errorf("class: %w", err)
	}
	labels, err := parsePairs(pairs)
	if err != nil {
		return Series{}, fmt.Errorf("label %w", err)
	}
	return NewSeries(app, name, labels, forced)
}

// NewSeries is ParseSeries for a class and labels, which it takes over, that have been read already.
func NewSeries(app, class string, labels, forced Labels) (Series, error) {
	labels = slices.DeleteFunc(labels, func(l Label) bool { return IsInternal(l.Key) })
	s := Series{App: app, Class: class, Labels: labels.With(forced...)}
	if n := utf8.RuneCountInString(s.Class); n > MaxClassChars {
		return Series{}, fmt.Errorf("the class has %d characters; the limit is %d", n, MaxClassChars)
	}
	if n := s.Labels.Chars() + utf8.RuneCountInString(app); n > MaxLabelChars {
		return Series{}, fmt.Errorf("the labels and the app's name have %d characters; the limit is %d", n, MaxLabelChars)
	}
	return s, nil
}

// ParseAttributes reads k=v,k=v as attributes for s, which it does not change.
func (s *Series) ParseAttributes(text []byte) (Labels, error) {
	attributes, err := parsePairs(text)
	if err != nil {
		return nil, fmt.Errorf("attribute %w", err)
	}
	for _, a := range attributes {
		if _, taken := s.Labels.Get(a.Key); taken || IsInternal(a.Key) {
			return nil, fmt.Errorf("attribute %q has the name of a label", Excerpt(a.Key))
		}
	}
	return attributes, CheckAttributes(attributes)
}

// CheckAttributes refuses attributes that are past the limit.
func CheckAttributes(attributes Labels) error {
	if n := attributes.Chars(); n > MaxAttributeChars {
		return fmt.Errorf("the attributes have %d characters; the limit is %d", n, MaxAttributeChars)
	}
	return nil
}

func parsePairs(text []byte) (Labels, error) {
	var pairs []Label
	for pair := range bytes.SplitSeq(text, []byte(",")) {
		pair = trim(pair)
		if len(pair) == 0 {
			continue
		}
		rawKey, rawValue, ok := bytes.Cut(pair, []byte("="))
		if !ok {
			return nil, fmt.Errorf("%q is not key=value", Excerpt(pair))
		}
		label, err := unescapeLabel(rawKey, rawValue)
		if err != nil {
			return nil, fmt.Errorf("%q: %w", Excerpt(pair), err)
		}
		pairs = append(pairs, label)
	}
	return NewLabels(pairs...), nil
}

// ShownLabels returns the labels as results show them, with the app among them.
func (s *Series) ShownLabels() Labels { return s.Labels.With(Label{Key: AppLabel, Value: s.App}) }

// AppendName appends class{labels}.
func AppendName(dst []byte, class string, labels Labels) []byte {
	return labels.appendInBraces(AppendEscaped(dst, class))
}

func (ls Labels) appendInBraces(dst []byte) []byte {
	dst = append(dst, '{')
	dst = ls.AppendText(dst)
	return append(dst, '}')
}

// AppendText appends class{labels}, and {attributes} if asked.
func (s *Series) AppendText(dst []byte, attributes bool) []byte {
	dst = AppendName(dst, s.Class, s.ShownLabels())
	if attributes {
		dst = s.Attributes.appendInBraces(dst)
	}
	return dst
}

// AppendText appends k=v,k=v.
func (ls Labels) AppendText(dst []byte) []byte {
	for i, l := range ls {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = AppendEscaped(dst, l.Key)
		dst = append(dst, '=')
		dst = AppendEscaped(dst, l.Value)
	}
	return dst
}
