package hbasetable

import (
	"context"
	"errors"

	"google.golang.org/protobuf/proto"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/hbasetable/route"
)

// message is a pointer to the protobuf message T.
type message[T any] interface {
	*T
	proto.Message
}

// send makes a call to the region that holds a row, and returns the response and the region that gave it.
// request is run anew for each attempt, and must cut the request to the region it is given.
func send[T any, R message[T]](ctx context.Context, t *Table, method string, row []byte,
	request func(*route.Region) proto.Message,
) (R, *route.Region, error) {
	response, region, err := t.call(ctx, row, route.Call{Method: method, Request: request, Response: R(new(T))})
	if err != nil {
		return nil, nil, err
	}
	return response.(R), region, nil
}

func (t *Table) call(ctx context.Context, row []byte, c route.Call) (proto.Message, *route.Region, error) {
	ctx, cancel := context.WithTimeout(ctx, t.config.Timeout)
	defer cancel()
	response, region, err := t.router.ToRegion(ctx, row, c)
	if err != nil {
		return nil, nil, failure(c.Method, err)
	}
	return response, region, nil
}

func askMaster[T any, R message[T]](ctx context.Context, t *Table, method string, request proto.Message) (R, error) {
	ctx, cancel := context.WithTimeout(ctx, t.config.Timeout)
	defer cancel()
	response, err := t.router.ToMaster(ctx, method, request, R(new(T)))
	if err != nil {
		return nil, failure(method, err)
	}
	return response.(R), nil
}

func failure(method string, err error) error {
	if errors.Is(err, route.ErrNoTable) {
		return fault.Unavailable.Errorf("HBase has no such table; has weft init run?")
	}
	return fault.Unavailable.Errorf("HBase %s: %w", method, err)
}

// within returns the ranges that start in a region. The first must.
func within(r *route.Region, ranges []table.Range) []table.Range {
	n := 1
	for n < len(ranges) && r.EndsAfter(ranges[n].Start) {
		n++
	}
	return ranges[:n]
}

// beyond returns what is left of ranges after a region. It may change ranges.
func beyond(r *route.Region, ranges []table.Range) []table.Range {
	if len(r.Stop) == 0 {
		return nil
	}
	return table.From(ranges, r.Stop)
}
