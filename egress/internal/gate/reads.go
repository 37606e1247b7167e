package gate

import (
	"context"

	"github.com/weftdb/weft/internal/base/memory"
)

// readBytes is about what any read holds: its connection's buffers, a compressor, and a scan's cells.
const readBytes = 1 << 20

// Reads gives each read of one kind a place and memory. It is safe for concurrent use.
type Reads struct {
	Places *Places
	// Memory may be nil.
	Memory *memory.Pool
}

// Pass is what a read has been given. It is for one goroutine at a time.
type Pass struct {
	places *Places
	app    string
	leases []*memory.Lease
}

// Enter waits for a place, and for the memory of any read plus that many bytes. At the deadline it fails with fault.Unavailable.
// It returns the context for the rest of the read, and a pass that must be given back with Leave.
func (r *Reads) Enter(ctx context.Context, app string, bytes int64) (context.Context, *Pass, error) {
	waiting, cancel := context.WithTimeout(ctx, r.Places.deadline)
	defer cancel()
	if err := r.Places.EnterWithoutDeadline(waiting, app); err != nil {
		return nil, nil, err
	}
	fixed := r.Memory.Lease(ctx, app)
	if err := fixed.Grow(waiting, readBytes+bytes); err != nil {
		r.Places.Leave(app)
		return nil, nil, err
	}
	return fixed.Attach(ctx), &Pass{places: r.Places, app: app, leases: []*memory.Lease{fixed}}, nil
}

// Lease returns an empty lease for something that the read gathers. It is released with the pass.
func (p *Pass) Lease() *memory.Lease {
	lease := p.leases[0].Sibling()
	p.leases = append(p.leases, lease)
	return lease
}

// Leave gives back the place and the memory.
func (p *Pass) Leave() {
	for _, lease := range p.leases {
		lease.Release()
	}
	p.places.Leave(p.app)
}
