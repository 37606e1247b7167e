package follow

import (
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/keys"
)

// part is the share of the series that one of several clients follows. It does not depend on the number of partitions.
type part struct{ index, count uint64 }

// partOf leaves its errors in p.
func partOf(p *api.Params) part {
	index, count := p.Int("part", 0), p.Int("parts", 1)
	if index < 0 || index >= count {
		p.Fail("Parameter 'part' must be 0 or more, and less than 'parts'.")
	}
	return part{index: uint64(index), count: uint64(count)}
}

func (p part) has(id keys.ID) bool { return id.Labels%p.count == p.index }

// reaches reports whether one of that many partitions can hold series of the part. Both go by the remainder of the labels id.
func (p part) reaches(partition, partitions int) bool {
	divisor, rest := p.count, uint64(partitions)
	for rest != 0 {
		divisor, rest = rest, divisor%rest
	}
	return uint64(partition)%divisor == p.index%divisor
}
