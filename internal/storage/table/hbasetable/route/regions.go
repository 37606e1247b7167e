package route

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tsuna/gohbase/hrpc"
	"github.com/tsuna/gohbase/pb"
	"github.com/tsuna/gohbase/region"
)

// Region is the rows from Start up to Stop, and where they were when it was looked up. It must not be changed.
type Region struct {
	ID   uint64
	Name []byte
	// Start is empty for the first region, and Stop for the last.
	Start, Stop []byte
	// Server is a host and a port.
	Server string

	// located is when the lookup began.
	located time.Time
}

// EndsAfter reports whether row is before the end of the region.
func (r *Region) EndsAfter(row []byte) bool {
	return len(r.Stop) == 0 || bytes.Compare(row, r.Stop) < 0
}

func (r *Region) overlaps(other *Region) bool {
	return r.EndsAfter(other.Start) && other.EndsAfter(r.Start)
}

// regionCache holds the regions that have been looked up and have not failed since. The zero value is empty.
type regionCache struct {
	// mu guards sorted, whose regions do not overlap.
	mu     sync.Mutex
	sorted []*Region
}

// search returns the index of the first region that ends after row.
func search(sorted []*Region, row []byte) int {
	i, _ := slices.BinarySearchFunc(sorted, row, func(r *Region, row []byte) int {
		if r.EndsAfter(row) {
			return 1
		}
		return -1
	})
	return i
}

// holding returns the region of a row, or nil.
func (c *regionCache) holding(row []byte) *Region {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := search(c.sorted, row)
	if i == len(c.sorted) || bytes.Compare(c.sorted[i].Start, row) > 0 {
		return nil
	}
	return c.sorted[i]
}

// add puts a region in the place of those that it overlaps.
func (c *regionCache) add(r *Region) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sorted = slices.DeleteFunc(c.sorted, r.overlaps)
	c.sorted = slices.Insert(c.sorted, search(c.sorted, r.Start), r)
}

// forget leaves alone what a later lookup has put in the region's place.
func (c *regionCache) forget(r *Region) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sorted = slices.DeleteFunc(c.sorted, func(other *Region) bool { return other == r })
}

// Cached returns the region that was last seen to hold a row, or nil.
func (r *Router) Cached(row []byte) *Region { return r.regions.holding(row) }

// find is one attempt of Find.
func (r *Router) find(ctx context.Context, row []byte) (*Region, error) {
	if cached := r.Cached(row); cached != nil {
		return cached, nil
	}
	select {
	case r.lookingUp <- struct{}{}:
		defer func() { <-r.lookingUp }()
	case <-ctx.Done():
		return nil, fmt.Errorf("hbase:meta: no answer yet: %w", ctx.Err())
	}
	if cached := r.Cached(row); cached != nil {
		return cached, nil
	}
	found, err := r.lookUp(ctx, row)
	if err != nil {
		return nil, err
	}
	r.regions.add(found)
	return found, nil
}

// lookUp reads a row's region from the meta table. Its rows are named table,start key,id, where the id is a time in digits.
// So the region is the first row before table,row,: and of two that start alike, a split's parent and daughter, it is the later.
func (r *Router) lookUp(ctx context.Context, row []byte) (*Region, error) {
	began := time.Now()
	prefix := []byte(r.config.Table + ",")
	request := &pb.ScanRequest{
		Region: Specifier([]byte("hbase:meta,,1")),
		Scan: &pb.Scan{
			Column:   []*pb.Column{{Family: []byte("info")}},
			StartRow: slices.Concat(prefix, row, []byte(",:")),
			StopRow:  []byte(r.config.Table + ",,"),
			Reversed: new(true),
		},
		NumberOfRows: new(uint32(1)),
		CloseScanner: new(true),
	}
	response, err := r.sendTo(ctx, r.meta, clientService, "Scan", request, new(pb.ScanResponse))
	if err != nil {
		return nil, err
	}
	results := response.(*pb.ScanResponse).Results
	if len(results) == 0 {
		return nil, ErrNoTable
	}
	info, server, err := region.ParseRegionInfo(hrpc.ToLocalResult(results[0]))
	if err != nil { // whose text is the whole row
		return nil, passing{errors.New("a region has no server yet")}
	}
	found := &Region{ID: info.ID(), Name: info.Name(), Start: info.StartKey(), Stop: info.StopKey(), Server: server, located: began}
	if !found.EndsAfter(row) {
		return nil, passing{errors.New("hbase:meta has no region for a row")}
	}
	return found, nil
}
