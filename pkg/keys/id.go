// Package keys holds what is derived from a deployment's secrets and layout: the key ring,
// sealed messages, series ids, row keys and cell versions. Everything in it is safe for concurrent use.
package keys

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/dchest/siphash"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
)

// ID identifies a series. Without the key ring it tells nothing of the name.
type ID struct{ Class, Labels uint64 }

// IDSize is the length of an encoded ID.
const IDSize = 16

// ID returns the id of s. The app is in both halves, so that apps cannot be seen to share a name.
func (r *Ring) ID(s *gts.Series) ID {
	var stack [256]byte
	return ID{r.ClassID(s.App, s.Class), r.LabelsID(encoder.AppendLabels(stack[:0], s.App, s.Labels))}
}

// ClassID returns the first half of an id. Its lowest bit tells a companion from its series.
func (r *Ring) ClassID(app, class string) uint64 {
	var stack [128]byte
	class, companion := strings.CutPrefix(class, gts.CompanionPrefix)
	id := siphash.Hash(r.sip[0], r.sip[1], encoder.AppendField(encoder.AppendField(stack[:0], app), class))
	if companion {
		return id | 1
	}
	return id &^ 1
}

// Companion returns the id of the series that holds this one's annotations.
func (id ID) Companion() ID { return ID{id.Class | 1, id.Labels} }

// Principal is the inverse of Companion.
func (id ID) Principal() ID { return ID{id.Class &^ 1, id.Labels} }

// IsCompanion reports whether the series holds another's annotations.
func (id ID) IsCompanion() bool { return id.Class&1 != 0 }

// LabelsID returns the second half of an id, from what encoder.AppendLabels wrote.
func (r *Ring) LabelsID(encoded []byte) uint64 { return siphash.Hash(r.sip[2], r.sip[3], encoded) }

// Append appends the id's IDSize bytes.
func (id ID) Append(dst []byte) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, id.Class), id.Labels)
}

// String returns the id in the form of a UUID.
func (id ID) String() string {
	b := id.Append(nil)
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// ParseID reads one id.
func ParseID(b []byte) (ID, error) {
	if len(b) != IDSize {
		return ID{}, fault.Corrupt.Errorf("a series id has %d bytes", len(b))
	}
	return ID{binary.BigEndian.Uint64(b), binary.BigEndian.Uint64(b[8:])}, nil
}

// AppendIDs appends ids end to end.
func AppendIDs(dst []byte, ids []ID) []byte {
	for _, id := range ids {
		dst = id.Append(dst)
	}
	return dst
}

// ParseIDs is the inverse of AppendIDs.
func ParseIDs(b []byte) ([]ID, error) {
	ids := make([]ID, 0, len(b)/IDSize)
	in := encoder.NewCursor(b)
	for in.Len() > 0 {
		ids = append(ids, ID{in.Uint64(), in.Uint64()})
	}
	return ids, in.Err()
}

// Without returns the ids that are not among others.
func Without(ids, others []ID) []ID {
	excluded := make(map[ID]bool, len(others))
	for _, id := range others {
		excluded[id] = true
	}
	return slices.DeleteFunc(slices.Clone(ids), func(id ID) bool { return excluded[id] })
}
