package keys

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// The rows about label sets are in family m, but start as value rows do, so that they spread over the same regions.
// The byte after the salt tells them apart.
const (
	setNames   = 'n'
	setPeriods = 'p'

	labelsIDSize = 8
	namesKeySize = 3 + labelsIDSize
)

// NamesPrefix returns what the rows of names that have a salt start with.
func NamesPrefix(salt byte) []byte {
	return append(make([]byte, 0, namesKeySize+1), KindValues, salt, setNames)
}

// PeriodsPrefix returns what the rows of periods that have a salt start with.
func PeriodsPrefix(salt byte) []byte {
	return append(make([]byte, 0, 24), KindValues, salt, setPeriods)
}

// NamesRow returns the row that holds the names of the series with a labels id.
func (l Layout) NamesRow(labelsID uint64) []byte {
	return binary.BigEndian.AppendUint64(NamesPrefix(l.Salt(ID{Labels: labelsID})), labelsID)
}

// LabelsIDOf returns the labels id in a row of names, or in any row of a series.
func LabelsIDOf(row []byte) (uint64, error) {
	if len(row) == namesKeySize {
		return binary.BigEndian.Uint64(row[namesKeySize-labelsIDSize:]), nil
	}
	id, _, err := ParseRow(row)
	return id.Labels, err
}

// SortedSets puts labels ids in the order of their rows of names, in place, and returns them without repeats.
func (l Layout) SortedSets(labelsIDs []uint64) []uint64 {
	slices.SortFunc(labelsIDs, func(a, b uint64) int {
		return cmp.Or(cmp.Compare(l.Salt(ID{Labels: a}), l.Salt(ID{Labels: b})), cmp.Compare(a, b))
	})
	return slices.Compact(labelsIDs)
}

// LabelsIDs returns the second half of each id.
func LabelsIDs(ids []ID) []uint64 {
	labelsIDs := make([]uint64, len(ids))
	for i, id := range ids {
		labelsIDs[i] = id.Labels
	}
	return labelsIDs
}
