package hbasetable

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/tsuna/gohbase/pb"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/hbasetable/route"
)

// The bounds of one Multi, and how many a batch has in flight. HBase warns above 5,000 rows.
const (
	multiCells    = 2000
	multiBytes    = 4 << 20
	multiParallel = 8
)

// Put implements table.Table.
func (t *Table) Put(ctx context.Context, family table.Family, cells []table.Cell) error {
	if err := t.mutate(ctx, pb.MutationProto_PUT, family, cells); err != nil {
		return err
	}
	t.metrics.CountPut(cells)
	return nil
}

// Delete implements table.Table.
func (t *Table) Delete(ctx context.Context, family table.Family, cells []table.Cell) error {
	return t.mutate(ctx, pb.MutationProto_DELETE, family, cells)
}

// mutate sorts cells, and sends those of different regions in parallel.
func (t *Table) mutate(ctx context.Context, kind pb.MutationProto_MutationType, family table.Family, cells []table.Cell) error {
	if unfit := t.health.unfitness(); unfit != nil {
		return fault.Unavailable.Errorf("%v", unfit)
	}
	cells = slices.Clone(cells)
	slices.SortStableFunc(cells, func(a, b table.Cell) int { return bytes.Compare(a.Row, b.Row) })

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(multiParallel)
	for len(cells) > 0 {
		part := t.inOneRegion(cells)
		cells = cells[len(part):]
		group.Go(func() error { return t.mutateInOrder(ctx, kind, family, part) })
	}
	return group.Wait()
}

// inOneRegion returns the first of some sorted cells, as many as were last seen to lie in one region, or else all.
func (t *Table) inOneRegion(cells []table.Cell) []table.Cell {
	r := t.router.Cached(cells[0].Row)
	if r == nil || len(r.Stop) == 0 {
		return cells
	}
	n, _ := slices.BinarySearchFunc(cells, r.Stop, func(c table.Cell, row []byte) int { return bytes.Compare(c.Row, row) })
	return cells[:n]
}

// mutateInOrder sends sorted cells, region by region.
func (t *Table) mutateInOrder(ctx context.Context, kind pb.MutationProto_MutationType, family table.Family, cells []table.Cell) error {
	for len(cells) > 0 {
		sent, err := t.multi(ctx, kind, family, cells)
		if err != nil {
			return err
		}
		cells = cells[sent:]
	}
	return nil
}

// multi sends the first cells to their region, and returns how many. Mutations with a version can be repeated.
func (t *Table) multi(ctx context.Context, kind pb.MutationProto_MutationType, family table.Family, cells []table.Cell) (int, error) {
	var actions []*pb.Action
	_, _, err := t.call(ctx, cells[0].Row, route.Call{
		Method: "Multi",
		Request: func(r *route.Region) proto.Message {
			var keyValues []byte
			actions, keyValues = firstActions(r, kind, family, cells)
			request := &pb.MultiRequest{RegionAction: []*pb.RegionAction{{Region: route.Specifier(r.Name), Action: actions}}}
			return route.WithCells{Message: request, Cells: keyValues}
		},
		Response: new(pb.MultiResponse),
		// A machine that wakes from a suspend must not send what it began before.
		TooLate: func() bool { return wait.Overdue(ctx) },
		Check:   func(response proto.Message) error { return multiError(response.(*pb.MultiResponse), len(actions)) },
	})
	return len(actions), err
}

// firstActions returns the mutations of the first cells, as many as lie in a region and fit in one Multi, and those cells as
// KeyValues.
func firstActions(r *route.Region, kind pb.MutationProto_MutationType, family table.Family, cells []table.Cell) ([]*pb.Action, []byte) {
	// By default HBase answers once its WAL is flushed to the DataNodes' memory, and the log is trimmed on that answer.
	// Each region server has its own WAL, so syncing the checkpoint alone would not cover the cells.
	durability := pb.MutationProto_FSYNC_WAL.Enum()
	oneCell := new(int32(1))

	var actions []*pb.Action
	var keyValues []byte
	for i := range min(len(cells), multiCells) {
		c := &cells[i]
		if len(keyValues) >= multiBytes || !r.EndsAfter(c.Row) {
			break
		}
		mutation := &pb.MutationProto{Row: c.Row, MutateType: &kind, Durability: durability, AssociatedCellCount: oneCell}
		actions = append(actions, &pb.Action{Index: new(uint32(i)), Mutation: mutation})
		keyValues = appendKeyValue(keyValues, kind, family, c)
	}
	return actions, keyValues
}

// multiError returns nil only if the response accounts for every action.
func multiError(response *pb.MultiResponse, actions int) error {
	for _, region := range response.RegionActionResult {
		if region.Exception != nil {
			return exceptionOf(region.Exception)
		}
		for _, result := range region.ResultOrException {
			if result.Exception != nil {
				return exceptionOf(result.Exception)
			}
			actions--
		}
	}
	if actions != 0 {
		return errors.New("the response does not answer every action")
	}
	return nil
}

func exceptionOf(e *pb.NameBytesPair) error {
	return route.NewException(e.GetName(), string(e.GetValue()))
}
