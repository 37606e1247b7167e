// Package opentsdb is OpenTSDB 2.4's wire contract: how its clients write points, queries and annotations,
// and what they expect back. A metric is a class and tags are labels. docs/opentsdb.md lists the differences.
//
// It only parses and formats. The Ingress stores the points, and the Egress plans and runs the queries.
package opentsdb

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"github.com/weftdb/weft/pkg/gts"
)

// A timestamp is in seconds below firstMillis, and in milliseconds from there to lastMillis.
const (
	firstMillis = 1 << 32
	lastMillis  = 9_999_999_999_999
)

// Refusal is why a point is not stored, in the words that clients look for.
type Refusal struct {
	// Class is how a telnet reply begins.
	Class, Reason string
}

func (r *Refusal) Error() string { return r.Class + ": " + r.Reason }

// Illegal returns the usual kind of refusal.
func Illegal(format string, args ...any) *Refusal {
	return &Refusal{Class: "illegal argument", Reason: fmt.Sprintf(format, args...)}
}

func notANumber(text []byte) *Refusal {
	return &Refusal{Class: "invalid value", Reason: fmt.Sprintf("Unable to parse value to a number: %q", gts.Excerpt(text))}
}

// UnknownMetric refuses a metric that is not registered.
func UnknownMetric(name string) *Refusal {
	return &Refusal{Class: "unknown metric", Reason: NoSuchName(Metrics, name)}
}

// Rules says which points are taken.
type Rules struct {
	MaxTags int
	// Special is characters that names may hold beside letters, digits and -_./
	Special string
	// Strict refuses a metric that has no series and is not registered.
	Strict bool
}

// DefaultRules returns OpenTSDB's defaults, but that metrics need no registration.
func DefaultRules() Rules { return Rules{MaxTags: 8} }

// Register adds flags whose defaults are the current values.
func (r *Rules) Register(f *pflag.FlagSet) {
	f.IntVar(&r.MaxTags, "opentsdb-max-tags", r.MaxTags, "`number` of tags that an OpenTSDB point may have")
	f.StringVar(&r.Special, "opentsdb-special-chars", r.Special,
		"`characters` that OpenTSDB names may hold beside letters, digits and -_./")
	f.BoolVar(&r.Strict, "opentsdb-strict", r.Strict, "refuse OpenTSDB points of a new metric until weft mkmetric registers it")
}

// Validate reports a mistake in the rules.
func (r *Rules) Validate() error {
	if r.MaxTags < 1 {
		return errors.New("--opentsdb-max-tags must be 1 or more")
	}
	return nil
}

// CheckName checks a metric, a tag's key or a tag's value, which what names.
func (r *Rules) CheckName(what, name string) *Refusal {
	if name == "" {
		return Illegal("Invalid %s: empty string", what)
	}
	for _, c := range name {
		if !r.allows(c) {
			return Illegal("Invalid %s (%q): illegal character %q (see --opentsdb-special-chars)", what, gts.Excerpt(name), c)
		}
	}
	if IsReserved(name) || gts.IsInternal(name) {
		return Illegal("Invalid %s (%q): it is reserved", what, gts.Excerpt(name))
	}
	return nil
}

func (r *Rules) allows(c rune) bool {
	if unicode.IsLetter(c) || strings.ContainsRune("0123456789-_./", c) {
		return true
	}
	return c != utf8.RuneError && strings.ContainsRune(r.Special, c)
}

// CheckSeries checks a metric and its tags.
func (r *Rules) CheckSeries(metric string, tags gts.Labels) *Refusal {
	if len(tags) == 0 {
		return Illegal("Need at least one tag (metric=%q)", gts.Excerpt(metric))
	}
	if len(tags) > r.MaxTags {
		return Illegal("Too many tags: %d, maximum allowed: %d (see --opentsdb-max-tags)", len(tags), r.MaxTags)
	}
	if refusal := r.CheckName("metric name", metric); refusal != nil {
		return refusal
	}
	for _, tag := range tags {
		if refusal := r.CheckName("tag name", tag.Key); refusal != nil {
			return refusal
		}
		if refusal := r.CheckName("tag value", tag.Value); refusal != nil {
			return refusal
		}
	}
	return nil
}

// ParseValue reads a double if the text has a point or an exponent, and otherwise a long.
func ParseValue(text []byte) (gts.Value, *Refusal) {
	if v, n := gts.LeadingNumber(text); n == len(text) && n > 0 {
		return v, nil
	}
	if !bytes.ContainsAny(text, ".eE") {
		long, err := strconv.ParseInt(string(text), 10, 64)
		if err != nil {
			return gts.Value{}, notANumber(text)
		}
		return gts.Long(long), nil
	}
	double, ok := gts.ParseDouble(text)
	if !ok {
		return gts.Value{}, notANumber(text)
	}
	if math.IsInf(double, 0) {
		return gts.Value{}, Illegal("value is NaN or Infinite: %q", gts.Excerpt(text))
	}
	return gts.Double(double), nil
}

// TimeOf returns the microseconds of a point's timestamp, which is seconds or milliseconds.
func TimeOf(timestamp int64) (int64, *Refusal) {
	switch {
	case timestamp <= 0 || timestamp > lastMillis:
		return 0, Illegal("Invalid timestamp %d: want seconds or milliseconds since 1970", timestamp)
	case timestamp < firstMillis:
		return timestamp * 1e6, nil
	}
	return timestamp * 1e3, nil
}
