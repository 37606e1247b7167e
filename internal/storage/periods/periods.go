// Package periods records in the table when each label set has points, by the points' own time.
//
// A posting is an empty cell that says: this set may have points in this period. Postings name nobody, and only ever add to one
// another, so any number of writers may put them without reading. A period is an aligned span of 2ⁿ microseconds, from 71 minutes
// up, so that a set which lives long takes few.
package periods

import (
	"context"
	"encoding/binary"
	"math/bits"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// A period of level n has 2ⁿ microseconds.
	lowestLevel  = 32
	highestLevel = 63
	// finerLevels is by how many levels a set's periods are shorter than its life, so that they overstate that by a quarter at most.
	finerLevels = 3

	// A row is the prefix, the level, the period's number and the labels id.
	levelAt  = 3
	numberAt = levelAt + 1
	idAt     = numberAt + 4
	rowSize  = idAt + 8
)

// Period is a span of time for which postings are kept.
type Period struct {
	level uint8
	// number counts the periods of its level from 1970.
	number int32
}

func periodAt(level uint8, time int64) Period {
	return Period{level: level, number: int32(time >> level)}
}

// Span returns the times of the period.
func (p Period) Span() gts.Span {
	first := int64(p.number) << p.level
	return gts.Span{First: first, Last: first | (1<<p.level - 1)}
}

// Rounded returns a span that is not empty, widened to whole periods. That adds no posting to those that it overlaps.
func Rounded(span gts.Span) gts.Span {
	return periodAt(lowestLevel, span.First).Span().Join(periodAt(lowestLevel, span.Last).Span())
}

// Covering returns the periods in which to post a set for a span, oldest first: none if it is empty, and otherwise nine at most.
// life is when else the set is known to have points. The longer that is, the longer the periods.
func Covering(span, life gts.Span) []Period {
	if span.Empty() {
		return nil
	}
	life = life.Join(span)
	level := uint8(max(lowestLevel, bits.Len64(uint64(life.Last)-uint64(life.First))-finerLevels))
	covering := []Period{periodAt(level, span.First)}
	for p := covering[0]; p != periodAt(level, span.Last); {
		p.number++
		covering = append(covering, p)
	}
	return covering
}

// prefix returns what the rows of the period's postings start with. Those of one level sort by time.
func (p Period) prefix(salt byte) []byte {
	return binary.BigEndian.AppendUint32(append(keys.PeriodsPrefix(salt), p.level), uint32(p.number)^1<<31)
}

// Posting says that a label set may have points in a period.
type Posting struct {
	Period   Period
	LabelsID uint64
}

// Cell returns the posting as a cell of family m.
func (p Posting) Cell(layout keys.Layout, version keys.Version) table.Cell {
	salt := layout.Salt(keys.ID{Labels: p.LabelsID})
	return table.Cell{Row: binary.BigEndian.AppendUint64(p.Period.prefix(salt), p.LabelsID), Version: version}
}

// Parse is the inverse of Posting.Cell. It fails with fault.Corrupt.
func Parse(row []byte) (Posting, error) {
	if len(row) != rowSize {
		return Posting{}, notAPosting(row)
	}
	period := Period{level: row[levelAt], number: int32(binary.BigEndian.Uint32(row[numberAt:]) ^ 1<<31)}
	if period.level < lowestLevel || period.level > highestLevel || periodAt(period.level, period.Span().First) != period {
		return Posting{}, notAPosting(row)
	}
	return Posting{Period: period, LabelsID: binary.BigEndian.Uint64(row[idAt:])}, nil
}

func notAPosting(row []byte) error { return fault.Corrupt.Errorf("row %x is not one of a period", row) }

// Each visits the postings of one salt whose periods overlap a span, which is not empty, and the cell of each.
func Each(ctx context.Context, t table.Table, salt byte, span gts.Span, visit func(Posting, *table.Cell) error) error {
	scan := table.Scan{Family: table.Meta, KeysOnly: true}
	for level := uint8(lowestLevel); level <= highestLevel; level++ {
		start := periodAt(level, span.First).prefix(salt)
		stop := table.Prefix(periodAt(level, span.Last).prefix(salt)).Stop
		scan.Ranges = append(scan.Ranges, table.Range{Start: start, Stop: stop})
	}
	return table.Each(ctx, t, scan, func(c table.Cell) error {
		posting, err := Parse(c.Row)
		if err != nil {
			return err
		}
		return visit(posting, &c)
	})
}
