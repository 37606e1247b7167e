package route

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/tsuna/gohbase/hrpc"
	"github.com/tsuna/gohbase/pb"
	"github.com/tsuna/gohbase/region"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/weftdb/weft/internal/base/wait"
)

// service is one of the interfaces that HBase's servers offer.
type service struct {
	name region.ClientType
	// server is what offers it.
	server string
	// ping is a method that does nothing when given an empty request.
	ping string
}

var (
	clientService = service{region.RegionClient, "region server", "Multi"}
	adminService  = service{"AdminService", "region server", "GetServerInfo"}
	masterService = service{region.MasterClient, "master", "IsMasterRunning"}
)

// endpoint is one service of one server.
type endpoint struct {
	address string
	service service
}

func (e endpoint) String() string { return e.service.server + " " + e.address }

// ticksOfSilence is how many times within Config.Silence a connection is looked at, and pinged if it has been quiet.
const ticksOfSilence = 4

// connection carries calls to an endpoint until it fails or falls silent. It is safe for concurrent use.
type connection struct {
	to     endpoint
	client hrpc.RegionClient
	// ctx ends with the connection, and end says why.
	ctx context.Context
	end context.CancelCauseFunc
	// answering is closed at the first answer to a ping. A frozen server's kernel still accepts connections, and calls
	// sent to it would be carried out whenever it wakes.
	answering chan struct{}
	// answeringSince is set before that.
	answeringSince time.Time
	// heard says that an answer has come since the last tick.
	heard atomic.Bool
}

// connect returns a connection that is still being made, and that ends with ctx at the latest.
func connect(ctx context.Context, to endpoint, config Config) *connection {
	const unbatched, readTimeout = 0, time.Hour // the watch ends a connection long before gohbase would
	c := &connection{
		to:        to,
		client:    region.NewClient(to.address, to.service.name, unbatched, 0, config.User, readTimeout, nil),
		answering: make(chan struct{}),
	}
	c.ctx, c.end = context.WithCancelCause(ctx)
	go func() {
		defer c.client.Close() // which also frees the calls that are stuck in writing
		c.end(c.run(config.Silence))
	}()
	return c
}

func (c *connection) ended() bool { return c.ctx.Err() != nil }

// run dials, and then watches the connection. It returns why that has ended.
func (c *connection) run(silence time.Duration) error {
	dialing, cancel := context.WithTimeout(c.ctx, silence)
	defer cancel()
	if c.client.Dial(dialing) != nil { // whose error only says that the client is closed
		return errors.New("it cannot be reached")
	}
	go func() {
		if c.ping() {
			c.answeringSince = time.Now()
			close(c.answering)
		}
	}()

	// Ticks are counted, and not time: a pause of this process is not the server's silence.
	for quiet := 0; quiet < ticksOfSilence; {
		if !wait.Sleep(c.ctx, silence/ticksOfSilence) {
			return nil
		}
		if c.heard.Swap(false) {
			quiet = 0
			continue
		}
		quiet++
		if quiet == 1 {
			go c.ping()
		}
	}
	return errors.New("it does not answer")
}

// ping reports whether the server answers before the connection ends. An exception is an answer too.
func (c *connection) ping() bool {
	_, _ = c.exchange(c.ctx, c.to.service.ping, new(emptypb.Empty), new(emptypb.Empty))
	return !c.ended()
}

// await returns once the server has answered on this connection. No call may be made before that.
func (c *connection) await(ctx context.Context) error {
	select {
	case <-c.answering:
		return nil
	case <-c.ctx.Done():
		return c.lost()
	case <-ctx.Done():
		return c.late(ctx)
	}
}

// exchange returns the response to a request. like is an empty message of the response's type.
func (c *connection) exchange(ctx context.Context, method string, request, like proto.Message) (proto.Message, error) {
	call := &rpc{ctx: ctx, method: method, request: request, like: like, result: make(chan hrpc.RPCResult, 1)}
	c.client.QueueRPC(call)
	select {
	case result := <-call.result:
		return result.Msg, c.failureOf(result.Error)
	case <-c.ctx.Done():
		return nil, c.lost()
	case <-ctx.Done():
		return nil, c.late(ctx)
	}
}

// failureOf takes note of how gohbase ended a call, and returns that as an error of this package.
func (c *connection) failureOf(err error) error {
	if errors.As(err, new(region.ServerError)) { // after which gohbase has closed the connection
		c.end(errors.New("its connection has closed"))
		return c.lost()
	}
	c.heard.Store(true)
	if err == nil {
		return nil
	}
	return fmt.Errorf("%v: %w", c.to, exceptionOf(err))
}

func (c *connection) lost() error {
	return passing{fmt.Errorf("%v: %w", c.to, context.Cause(c.ctx))}
}

func (c *connection) late(ctx context.Context) error {
	return fmt.Errorf("%v: no answer yet: %w", c.to, ctx.Err())
}

// rpc is one attempt, in the form in which gohbase's connections take it. They do not ask for its table, key or region.
type rpc struct {
	hrpc.Call
	ctx           context.Context
	method        string
	request, like proto.Message
	result        chan hrpc.RPCResult
}

func (r *rpc) Name() string                    { return r.method }
func (r *rpc) ToProto() proto.Message          { return r.request }
func (r *rpc) NewResponse() proto.Message      { return r.like.ProtoReflect().New().Interface() }
func (r *rpc) ResultChan() chan hrpc.RPCResult { return r.result }
func (r *rpc) Context() context.Context        { return r.ctx }

// WithCells is a request, and the cells that follow it on the wire in HBase's KeyValue format.
type WithCells struct {
	proto.Message
	Cells []byte
}

// CellBlocksEnabled reports whether cells follow the request.
func (r *rpc) CellBlocksEnabled() bool {
	_, ok := r.request.(WithCells)
	return ok
}

// SerializeCellBlocks returns the request, its cells and their size.
func (r *rpc) SerializeCellBlocks() (proto.Message, [][]byte, uint32) {
	request := r.request.(WithCells)
	return request.Message, [][]byte{request.Cells}, uint32(len(request.Cells))
}

// DeserializeCellBlocks reads the cells that follow a response. Only scans get any.
func (r *rpc) DeserializeCellBlocks(m proto.Message, b []byte) (uint32, error) {
	if _, ok := m.(*pb.ScanResponse); !ok {
		return uint32(len(b)), nil
	}
	return new(hrpc.Scan).DeserializeCellBlocks(m, b)
}
