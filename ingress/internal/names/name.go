// Package names caches the names of series as requests write them, so that a text is parsed, checked and hashed once
// rather than each time it comes. A set of labels is one entry and a class another, so the series that have the same labels
// share a name. What an Ingress has found out about those series is kept with it.
// Forgetting a name only costs that work again, and another announcement.
package names

import (
	"sync/atomic"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// nameOverhead is about what a name costs beside its text.
const nameOverhead = 208

// Name is a set of labels, checked and hashed. Requests share it.
// Its first four fields never change.
type Name struct {
	// Key is the text, behind the scope of the Cursor that made the name.
	Key string
	// Labels is the app and the labels, as encoder.AppendLabels writes them.
	Labels   string
	LabelsID uint64
	// Prefix is the length of what all its classes start with: an InfluxDB measurement and a dot.
	Prefix int

	// Classes is those of the last line that had this name, in a protocol whose lines have fields.
	Classes atomic.Pointer[record.Classes]
	// Cleared belongs to package blocks.
	Cleared atomic.Pointer[Clearance]

	// The rest is the second of the two cache lines that a name takes, so a lookup brings in what the listing then needs.

	// usedAt is the cache's time at the last lookup, and held what Holds was told.
	usedAt atomic.Uint32
	held   atomic.Uint32
	// Listed belongs to package listing, whose lock for the name's partition guards it.
	Listed Listed
}

// Size returns about the memory that the name takes.
func (n *Name) Size() int { return len(n.Key) + len(n.Labels) + int(n.held.Load()) + nameOverhead }

// Holds says how much memory the name's classes take that no other name shares.
func (n *Name) Holds(bytes int) { n.held.Store(uint32(bytes)) }

// Listed says which of a name's series are known to be listed.
type Listed struct {
	// Classes is empty until any have been announced.
	Classes ClassSet
	// AnnouncedAt is a time, in milliseconds, at or after which all of them were announced.
	AnnouncedAt int64
	// AsOf is an offset of the metadata partition up to which none has been deleted since.
	AsOf int64
	// Span is the times of points for which all of them were announced. It is empty after an undated announcement.
	Span gts.Span
}

// Clearance says that no block held for some classes of a name.
type Clearance struct {
	Classes *record.Classes
	// Version is that of the app's blocks.
	Version int64
	// AttributesAsOf is the offset of the metadata partition at which the series' attributes were looked at, or -1.
	AttributesAsOf int64
}

// Use is the series that have a name's labels and any of some classes.
type Use struct {
	Name    *Name
	Classes *record.Classes
}

// ID returns the id of the series with the i-th class.
func (u Use) ID(i int) keys.ID { return keys.ID{Class: u.Classes.IDs[i], Labels: u.Name.LabelsID} }

// Announcement returns what lists the series, for points in a span.
func (u Use) Announcement(span gts.Span) record.Announcement {
	return record.Announcement{LabelsID: u.Name.LabelsID, Labels: u.Name.Labels, Classes: u.Classes, Span: span}
}

// Series returns the series, in the order of their classes.
func (u Use) Series() ([]record.Series, error) {
	announcement := u.Announcement(gts.Nothing())
	return announcement.Series()
}

// Distinct returns uses without repeats, in a new slice.
func Distinct(uses []Use) []Use {
	var once []Use
	seen := make(map[Use]bool, len(uses))
	for _, u := range uses {
		if !seen[u] {
			seen[u] = true
			once = append(once, u)
		}
	}
	return once
}
