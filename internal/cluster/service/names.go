package service

import (
	"slices"

	"github.com/weftdb/weft/pkg/gts"
)

// NamePart is a part of series' names. The numbers travel between daemons.
type NamePart int8

// The parts. Attributes are none.
const (
	Classes NamePart = iota
	LabelKeys
	LabelValues
)

// NameQuery asks for the distinct classes, label keys or label values of an app's series.
type NameQuery struct {
	App string
	// Scope is labels that the series must have.
	Scope gts.Labels
	Of    NamePart
	// A name starts with Prefix, and not with Except unless that is empty.
	Prefix, Except string
	// Among, if there are any, is the only names to look for.
	Among []string
	// Limit is how many of the first are wanted.
	Limit        int
	MetadataEnds []int64
}

// FirstNames sorts names in place, and returns the first, without repeats.
func FirstNames(names []string, limit int) []string {
	slices.Sort(names)
	names = slices.Compact(names)
	return names[:min(limit, len(names))]
}
