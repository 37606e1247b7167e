package admin

import (
	"context"
	"fmt"
	"net/http"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/api"
)

// parallelPartitions is how many partitions are compacted at once.
const parallelPartitions = 4

// CompactParts is what compaction works with.
type CompactParts struct {
	Guard      *auth.Guard
	Directory  service.Directory
	Store      service.Store
	Table      table.Table
	Partitions int32
}

// MountCompact adds the endpoint that flushes, packs and compacts everything. It streams a line DONE/TOTAL after each step.
func MountCompact(mux *api.Mux, p CompactParts) {
	c := &compactor{directory: p.Directory, store: p.Store, table: p.Table, partitions: p.Partitions}
	mux.Route("compact", auth.Admitting(p.Guard, auth.Admin, c.serve), "POST /api/v0/compact")
}

type compactor struct {
	directory  service.Directory
	store      service.Store
	table      table.Table
	partitions int32
}

func (c *compactor) serve(reply *api.Reply, r *http.Request, _ *auth.Caller) error {
	reply.Header().Set("Content-Type", api.Text)
	reply.ShowErrors = true
	steps := &progress{reply: reply, total: c.partitions + 1} // the last is the table's

	group, ctx := errgroup.WithContext(r.Context())
	group.SetLimit(parallelPartitions)
	for partition := range c.partitions {
		group.Go(func() error {
			if err := c.compactPartition(ctx, partition); err != nil {
				return err
			}
			return steps.advance()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if err := c.table.Compact(r.Context()); err != nil {
		return err
	}
	return steps.advance()
}

func (c *compactor) compactPartition(ctx context.Context, partition int32) error {
	// The Store first: the metadata topic is trimmed only behind its commit.
	if err := c.store.Upkeep(ctx, service.Upkeep{Partition: partition, Flush: true, Pack: true}); err != nil {
		return err
	}
	return c.directory.Checkpoint(ctx, partition)
}

// progress tells a client how many steps are done. It is safe for concurrent use.
type progress struct {
	total int32

	mu    sync.Mutex // guards reply and done
	reply *api.Reply
	done  int32
}

func (p *progress) advance() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done++
	if _, err := fmt.Fprintf(p.reply, "%d/%d\n", p.done, p.total); err != nil {
		return err
	}
	return p.reply.Flush()
}
