package keys

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
)

// The first byte of a row key.
const (
	KindState  = 'c' // the layout, checkpoints, pending sweeps and the copy of the control topic
	KindSeries = 'm'
	KindValues = 'v'
)

// MaxSalts is the number of values of the salt byte.
const MaxSalts = 256

// ClassPrefixSize is how many bytes the rows of one class and salt have in common.
const ClassPrefixSize = 2 + 8

const (
	seriesKeySize = 2 + IDSize
	sparseKeySize = seriesKeySize + 1
	valueKeySize  = seriesKeySize + 8
)

// Layout says where a series goes, in the log and in the table. It is fixed when a deployment is made.
type Layout struct {
	Partitions int32
	Salts      int32
	RowSpan    int64 // microseconds
	Epoch      int32
}

// Partition returns the partition of the data and metadata topics that carries id.
func (l Layout) Partition(id ID) int32 { return int32(id.Labels % uint64(l.Partitions)) }

// ByPartition sorts ids out, keeping their order.
func (l Layout) ByPartition(ids []ID) map[int32][]ID {
	all := map[int32][]ID{}
	for len(ids) > 0 {
		partition := l.Partition(ids[0])
		n := 1 // ids that are in row order come in long runs of one partition
		for n < len(ids) && l.Partition(ids[n]) == partition {
			n++
		}
		all[partition] = append(all[partition], ids[:n]...)
		ids = ids[n:]
	}
	return all
}

// Salt returns the byte by which a series' rows are ordered first.
func (l Layout) Salt(id ID) byte { return byte(id.Labels % uint64(l.Salts)) }

// SaltsOf returns the salts that a partition's series can have. Where the partitions divide the
// salts evenly, no other partition has them.
func (l Layout) SaltsOf(partition int32) []byte {
	step, rest := l.Salts, l.Partitions
	for rest != 0 {
		step, rest = rest, step%rest
	}
	var salts []byte
	for salt := partition % step; salt < l.Salts; salt += step {
		salts = append(salts, byte(salt))
	}
	return salts
}

// SplitKeys returns the keys that cut the value rows into that many regions, after one for the other rows.
func (l Layout) SplitKeys(regions int) [][]byte {
	regions = min(regions, int(l.Salts))
	splits := make([][]byte, regions)
	for i := range splits {
		splits[i] = []byte{KindValues, byte(i * int(l.Salts) / regions)}
	}
	return splits
}

// Compare orders ids as their rows are ordered.
func (l Layout) Compare(a, b ID) int {
	if order := cmp.Compare(l.Salt(a), l.Salt(b)); order != 0 {
		return order
	}
	return CompareInSalt(a, b)
}

// CompareInSalt is Layout.Compare for ids that have the same salt.
func CompareInSalt(a, b ID) int {
	if a.Class != b.Class {
		return cmp.Compare(a.Class, b.Class)
	}
	return cmp.Compare(a.Labels, b.Labels)
}

func (l Layout) key(kind byte, id ID) []byte {
	return l.appendKey(make([]byte, 0, valueKeySize+1), kind, id)
}

func (l Layout) appendKey(dst []byte, kind byte, id ID) []byte {
	return id.Append(append(dst, kind, l.Salt(id)))
}

// SeriesRow returns the row that holds a series' name.
func (l Layout) SeriesRow(id ID) []byte { return l.key(KindSeries, id) }

// MarkerRow returns the row of a series' delete markers. It is a prefix of its value rows.
func (l Layout) MarkerRow(id ID) []byte { return l.key(KindValues, id) }

// AppendMarkerRow appends what MarkerRow returns.
func (l Layout) AppendMarkerRow(dst []byte, id ID) []byte { return l.appendKey(dst, KindValues, id) }

// SparseRow returns the row for a series' points that are too few for their own value rows. It is the next after its marker row.
func (l Layout) SparseRow(id ID) []byte { return append(l.MarkerRow(id), 0) }

// IsSparseRow reports whether a row that ParseRow takes is a sparse row.
func IsSparseRow(row []byte) bool { return len(row) == sparseKeySize && row[seriesKeySize] == 0 }

// ValueRow returns the row for a series' points at time t, unless they are in its sparse row. Later rows sort first.
func (l Layout) ValueRow(id ID, t int64) []byte {
	return l.AppendValueRow(make([]byte, 0, valueKeySize+1), id, t)
}

// AppendValueRow appends what ValueRow returns.
func (l Layout) AppendValueRow(dst []byte, id ID, t int64) []byte {
	return AppendReversed(l.AppendMarkerRow(dst, id), l.RowOf(t).First)
}

// RowOf returns the times of the row that holds t.
func (l Layout) RowOf(t int64) gts.Span {
	into := t % l.RowSpan
	if into < 0 {
		into += l.RowSpan
	}
	first, _ := gts.AddTime(t, -into)
	last, _ := gts.AddTime(t, l.RowSpan-1-into)
	return gts.Span{First: first, Last: last}
}

// ParseRow returns the series of a series, marker, sparse or value row, and whether it is of the last two, which hold points.
func ParseRow(row []byte) (id ID, values bool, err error) {
	if len(row) != seriesKeySize && len(row) != valueKeySize && !IsSparseRow(row) {
		return ID{}, false, fault.Corrupt.Errorf("row %x is not one of a series", row)
	}
	id, err = ParseID(row[2:seriesKeySize])
	return id, len(row) != seriesKeySize, err
}

// AppendReversed appends t as 8 bytes that sort later times first.
func AppendReversed(dst []byte, t int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(t)^math.MaxInt64)
}

// Unreverse returns the time that AppendReversed wrote as the big-endian number u.
func Unreverse(u uint64) int64 { return int64(u ^ math.MaxInt64) }

// Sorted puts ids in row order, in place, and returns them without repeats.
func (l Layout) Sorted(ids []ID) []ID {
	slices.SortFunc(ids, l.Compare)
	return slices.Compact(ids)
}
