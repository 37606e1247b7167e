package hbasetable

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tsuna/gohbase"
	"github.com/tsuna/gohbase/hrpc"
	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/table"
)

// call is a request to the region that holds key. gohbase sends it again after a split or a move,
// so build is run anew for each attempt and must cut the request to the region it is given.
type call struct {
	ctx      context.Context
	table    []byte
	method   string
	key      []byte
	build    func(hrpc.RegionInfo) proto.Message
	response func() proto.Message
	region   hrpc.RegionInfo
	result   chan hrpc.RPCResult
}

func (c *call) Table() []byte                   { return c.table }
func (c *call) Name() string                    { return c.method }
func (c *call) Key() []byte                     { return c.key }
func (c *call) Region() hrpc.RegionInfo         { return c.region }
func (c *call) SetRegion(r hrpc.RegionInfo)     { c.region = r }
func (c *call) ToProto() proto.Message          { return c.build(c.region) }
func (c *call) NewResponse() proto.Message      { return c.response() }
func (c *call) ResultChan() chan hrpc.RPCResult { return c.result }
func (c *call) Context() context.Context        { return c.ctx }

// DeserializeCellBlocks reads the cells that follow a response. Only scans get any.
func (c *call) DeserializeCellBlocks(m proto.Message, b []byte) (uint32, error) {
	if _, ok := m.(*pb.ScanResponse); !ok {
		return uint32(len(b)), nil
	}
	return new(hrpc.Scan).DeserializeCellBlocks(m, b)
}

// message is a pointer to the protobuf message T.
type message[T any] interface {
	*T
	proto.Message
}

func newCall[T any, R message[T]](
	ctx context.Context, t *Table, method string, key []byte, build func(hrpc.RegionInfo) proto.Message,
) *call {
	return &call{
		ctx: ctx, table: t.name, method: method, key: key, build: build,
		response: func() proto.Message { return R(new(T)) },
		result:   make(chan hrpc.RPCResult, 1),
	}
}

// send makes one call, and returns the response and the region that gave it.
func send[T any, R message[T]](ctx context.Context, t *Table, method string, key []byte,
	build func(hrpc.RegionInfo) proto.Message,
) (R, hrpc.RegionInfo, error) {
	ctx, cancel := context.WithTimeout(ctx, t.config.Timeout)
	defer cancel()
	c := newCall[T, R](ctx, t, method, key, build)
	response, err := t.client.(gohbase.RPCClient).SendRPC(c)
	if err != nil {
		return nil, nil, failure(method, err)
	}
	t.learn(c.region.StopKey())
	return response.(R), c.region, nil
}

// failure keeps the start of an error, which may be a whole Java stack trace.
func failure(method string, err error) error {
	if errors.Is(err, gohbase.TableNotFound) {
		return fault.Unavailable.Errorf("HBase has no such table; has weft init run?")
	}
	if text, _, cut := strings.Cut(err.Error(), "\n\t"); cut {
		err = errors.New(strings.ReplaceAll(text, "\n", " "))
	}
	return fault.Unavailable.Errorf("HBase %s: %w", method, err)
}

func javaError(e *pb.NameBytesPair) error { return fmt.Errorf("%s: %s", e.GetName(), e.GetValue()) }

func specifier(r hrpc.RegionInfo) *pb.RegionSpecifier {
	return &pb.RegionSpecifier{Type: pb.RegionSpecifier_REGION_NAME.Enum(), Value: r.Name()}
}

// endsAfter reports whether row is before the end of the region.
func endsAfter(r hrpc.RegionInfo, row []byte) bool {
	return len(r.StopKey()) == 0 || bytes.Compare(row, r.StopKey()) < 0
}

// within returns the ranges that start in a region. The first must.
func within(r hrpc.RegionInfo, ranges []table.Range) []table.Range {
	n := 1
	for n < len(ranges) && endsAfter(r, ranges[n].Start) {
		n++
	}
	return ranges[:n]
}

// beyond returns what is left of ranges after a region. It may change ranges.
func beyond(r hrpc.RegionInfo, ranges []table.Range) []table.Range {
	if len(r.StopKey()) == 0 {
		return nil
	}
	return table.From(ranges, r.StopKey())
}

// learn notes where a region ends. Boundaries only decide what is sent in parallel, so stale ones do no harm.
func (t *Table) learn(boundary []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if i, known := slices.BinarySearchFunc(t.boundaries, boundary, bytes.Compare); !known && len(boundary) > 0 {
		t.boundaries = slices.Insert(slices.Clone(t.boundaries), i, boundary)
	}
}
