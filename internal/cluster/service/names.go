package service

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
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

// Companions returns the listed companions of some series of one app.
func (r *Roles) Companions(ctx context.Context, ids []keys.ID, ends log.Offsets) ([]keys.ID, error) {
	var companions []keys.ID
	for _, id := range ids {
		if !id.IsCompanion() {
			companions = append(companions, id.Companion())
		}
	}
	return r.Listed(ctx, companions, ends[log.Metadata], gts.AllTime())
}

// WithCompanions returns some series and their companions, in row order: what a delete of those series must cover.
func (r *Roles) WithCompanions(ctx context.Context, ids []keys.ID, ends log.Offsets) ([]keys.ID, error) {
	companions, err := r.Companions(ctx, ids, ends)
	return r.Layout.Sorted(append(companions, ids...)), err
}
