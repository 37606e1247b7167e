// Package route takes a call to the HBase server that should answer it, and to the next one if that fails.
//
// It uses gohbase's connections and messages but not its client, which in the version that Weft builds with
//   - never notices a frozen server or a silent connection, since every call moves the read deadline,
//   - keeps a region's server after a call to it has timed out,
//   - can spin on a region whose connection is dead,
//   - stays with a master that has come back as a backup,
//   - and backs off without a limit.
//
// Here a connection that says nothing for a few seconds is closed, and after any failure that may pass the server is
// looked up again. So a call may be carried out more than once.
package route

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tsuna/gohbase/pb"
	"github.com/tsuna/gohbase/zk"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/weftdb/weft/internal/base/wait"
)

// longestPause is about the longest that a call waits between two attempts.
const longestPause = 500 * time.Millisecond

// Locator says where the master and the meta table are, as ZooKeeper does.
type Locator interface {
	LocateResource(zk.ResourceName) (address string, err error)
}

// Config says how to reach a table.
type Config struct {
	ZooKeeper Locator
	// Root is HBase's znode.
	Root        string
	Table, User string
	// Silence is how long a server may say nothing before its connection is given up.
	Silence time.Duration
}

// Router is safe for concurrent use. It connects at the first call.
type Router struct {
	config Config
	// ctx ends with Close, and with it every connection.
	ctx   context.Context
	close context.CancelFunc

	master, meta *znode
	regions      regionCache
	// lookingUp is held for one lookup in the meta table, so that those who wait find its answer in the cache.
	lookingUp chan struct{}

	// mu guards connections.
	mu          sync.Mutex
	connections map[endpoint]*connection
}

// New returns a router that must be closed.
func New(c Config) *Router {
	ctx, cancel := context.WithCancel(context.Background())
	return &Router{
		config:      c,
		ctx:         ctx,
		close:       cancel,
		master:      newZnode(c, zk.Master),
		meta:        newZnode(c, zk.Meta),
		lookingUp:   make(chan struct{}, 1),
		connections: map[endpoint]*connection{},
	}
}

// Close ends every connection and every call.
func (r *Router) Close() { r.close() }

// Call is a request to a region.
type Call struct {
	Method string
	// Request is run anew for each attempt, and must cut the request to the region it is given.
	Request func(*Region) proto.Message
	// Response is an empty message of the response's type.
	Response proto.Message
	// Check, which may be nil, returns the failure that a response holds.
	Check func(response proto.Message) error
	// TooLate, which may be nil, is asked before each attempt is sent, and ends the call if it says so.
	TooLate func() bool
}

var errTooLate = errors.New("the call was held up for too long to be sent")

// ToRegion sends a call to the region that holds a row. It returns the response, and the region that gave it.
func (r *Router) ToRegion(ctx context.Context, row []byte, c Call) (response proto.Message, region *Region, err error) {
	err = r.retry(ctx, func() (err error) {
		region, err = r.find(ctx, row)
		if err != nil {
			return err
		}
		if c.TooLate != nil && c.TooLate() {
			return errTooLate
		}
		response, err = r.send(ctx, endpoint{region.Server, clientService}, region.located, c.Method, c.Request(region), c.Response)
		if err == nil && c.Check != nil {
			err = c.Check(response)
		}
		if mayPass(err) {
			r.regions.forget(region)
		}
		return err
	})
	return response, region, err
}

// Find returns the region that was last seen to hold a row, or else the one that the meta table names.
func (r *Router) Find(ctx context.Context, row []byte) (region *Region, err error) {
	err = r.retry(ctx, func() (err error) {
		region, err = r.find(ctx, row)
		return err
	})
	return region, err
}

// ToMaster sends a request to the active master. like is an empty message of the response's type.
func (r *Router) ToMaster(ctx context.Context, method string, request, like proto.Message) (response proto.Message, err error) {
	err = r.retry(ctx, func() (err error) {
		response, err = r.sendTo(ctx, r.master, masterService, method, request, like)
		return err
	})
	return response, err
}

// ToAdmin sends a request to a region server's AdminService, once. The response's fields are all unknown ones.
// The server may have lost the region, so what it says proves nothing.
func (r *Router) ToAdmin(ctx context.Context, server, method string, request proto.Message) (proto.Message, error) {
	c := r.connectionTo(endpoint{server, adminService})
	if err := c.await(ctx); err != nil {
		return nil, err
	}
	return c.exchange(ctx, method, request, new(emptypb.Empty))
}

// sendTo is send to the server that a znode names.
func (r *Router) sendTo(ctx context.Context, z *znode, s service, method string, request, like proto.Message) (proto.Message, error) {
	at, err := z.locate(ctx)
	if err != nil {
		return nil, err
	}
	response, err := r.send(ctx, endpoint{at.address, s}, at.located, method, request, like)
	if mayPass(err) {
		z.forget()
	}
	return response, err
}

// send makes one attempt at a server that was looked up at the time located. like is an empty message of the response's type.
//
// A lookup counts only if the connection was answering by then. A server that wakes from a long pause goes on serving the regions
// that it has lost meanwhile, without their later writes, until it finds its session gone.
func (r *Router) send(ctx context.Context, to endpoint, located time.Time, method string, request, like proto.Message) (proto.Message, error) {
	c := r.connectionTo(to)
	if err := c.await(ctx); err != nil {
		return nil, err
	}
	if located.Before(c.answeringSince) {
		return nil, passing{fmt.Errorf("%v: it has only just begun to answer", to)}
	}
	return c.exchange(ctx, method, request, like)
}

// connectionTo returns the endpoint's connection, or else a new one.
func (r *Router) connectionTo(to endpoint) *connection {
	r.mu.Lock()
	defer r.mu.Unlock()
	c := r.connections[to]
	if c == nil || c.ended() {
		c = connect(r.ctx, to, r.config)
		r.connections[to] = c
	}
	return c
}

// retry makes attempts until one ends in a way that does not pass, ctx ends or the router is closed.
// When time runs out it returns what the last attempt to fail ran into, which says more than that.
func (r *Router) retry(ctx context.Context, attempt func() error) error {
	var waitedOut error // the failure that is being waited out, if any
	again := func(err error) bool {
		switch {
		case waitedOut != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
			return false
		case !mayPass(err), r.ctx.Err() != nil:
			waitedOut = nil
			return false
		default:
			waitedOut = err
			return true
		}
	}
	backoff := wait.Backoff{Longest: longestPause}
	err := backoff.Retry(ctx, again, attempt)
	if err != nil && waitedOut != nil {
		return fmt.Errorf("%w: %w", waitedOut, ctx.Err())
	}
	return err
}

// Specifier names a region in a request.
func Specifier(name []byte) *pb.RegionSpecifier {
	return &pb.RegionSpecifier{Type: pb.RegionSpecifier_REGION_NAME.Enum(), Value: name}
}
