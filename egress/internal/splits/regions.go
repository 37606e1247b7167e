package splits

import (
	"bytes"
	"context"
	"sort"

	"github.com/weftdb/weft/internal/query/split"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// Locator is the part of a table.Table that says where rows lie.
type Locator interface {
	Locate(ctx context.Context, row []byte) (table.Region, error)
}

// regionMap finds the region that holds each series' row for one time, and asks for each region once.
type regionMap struct {
	locator Locator
	layout  keys.Layout
	time    int64
	known   []table.Region // in row order
}

// byServer sorts out series, which are in row order, by their region server.
func (m *regionMap) byServer(ctx context.Context, series []split.Series) (map[string][]split.Series, error) {
	servers := map[string][]split.Series{}
	for _, s := range series {
		if m.of(s.ID) == nil {
			region, err := m.locator.Locate(ctx, m.layout.ValueRow(s.ID, m.time))
			if err != nil {
				return nil, err
			}
			m.known = append(m.known, region)
		}
		server := m.known[len(m.known)-1].Server
		servers[server] = append(servers[server], s)
	}
	return servers, ctx.Err()
}

// of returns nil for a series past those that byServer has been given.
func (m *regionMap) of(id keys.ID) *table.Region {
	row := m.layout.ValueRow(id, m.time)
	i := sort.Search(len(m.known), func(i int) bool {
		stop := m.known[i].Stop
		return len(stop) == 0 || bytes.Compare(row, stop) < 0
	})
	if i == len(m.known) {
		return nil
	}
	return &m.known[i]
}
