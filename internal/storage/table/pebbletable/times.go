package pebbletable

import (
	"encoding/binary"
	"math"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// Each file and each of its blocks records within which ticks its cells of Values end. A scan for recent points so reads no old block,
// although the rows that it wants lie among those of idle series.
const (
	endsProperty = "weft.ends"
	// A tick is 2²⁶ microseconds, about a minute.
	tickBits = 26
	lastTick = math.MaxUint64 >> tickBits
)

// tickOf counts from the earliest time that there is.
func tickOf(time int64) uint64 { return (uint64(time) ^ 1<<63) >> tickBits }

// endOf returns the tick in which a key's cell of Values ends. One whose key is damaged ends in the last, so that no scan passes over it.
func endOf(key []byte) uint64 {
	var buffer [128]byte
	c, err := parseKey(key, buffer[:0])
	if err != nil {
		return lastTick
	}
	return endOfCell(&c)
}

func endOfCell(c *table.Cell) uint64 {
	if len(c.Qualifier) < 8 {
		return lastTick
	}
	return tickOf(keys.Unreverse(binary.BigEndian.Uint64(c.Qualifier)))
}

// endsTooEarly reports whether a cell may lie in a block that a scan passes over. The block that holds it may be read, and the one
// that holds its delete not. So every such cell must be skipped.
func endsTooEarly(scan *table.Scan, c *table.Cell) bool {
	return scan.Since != nil && endOfCell(c) < tickOf(*scan.Since)
}

// ends is a sstable.IntervalMapper.
type ends struct{}

func (ends) MapPointKey(key sstable.InternalKey, _ []byte) (sstable.BlockInterval, error) {
	if len(key.UserKey) == 0 || key.UserKey[0] != byte(table.Values) {
		return sstable.BlockInterval{}, nil
	}
	tick := endOf(key.UserKey)
	return sstable.BlockInterval{Lower: tick, Upper: tick + 1}, nil
}

func (ends) MapRangeKeys(sstable.Span) (sstable.BlockInterval, error) {
	return sstable.BlockInterval{}, nil
}

func newEndsCollector() pebble.BlockPropertyCollector {
	return sstable.NewBlockIntervalCollector(endsProperty, ends{}, nil)
}

// optionsFor returns those of a scan's iterator.
func optionsFor(scan table.Scan) *pebble.IterOptions {
	if scan.Since == nil || *scan.Since == math.MinInt64 {
		return nil
	}
	since := tickOf(*scan.Since)
	filters := make([]pebble.BlockPropertyFilter, 1, 2) // Pebble adds one
	filters[0] = sstable.NewBlockIntervalFilter(endsProperty, since, lastTick+1, nil)
	return &pebble.IterOptions{PointKeyFilters: filters}
}
