package hbasetable

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tsuna/gohbase/hrpc"
	"github.com/tsuna/gohbase/pb"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/table"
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
	cells = slices.Clone(cells)
	slices.SortStableFunc(cells, func(a, b table.Cell) int { return bytes.Compare(a.Row, b.Row) })
	t.mu.Lock()
	boundaries := t.boundaries
	t.mu.Unlock()

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(multiParallel)
	for len(cells) > 0 {
		for len(boundaries) > 0 && bytes.Compare(boundaries[0], cells[0].Row) <= 0 {
			boundaries = boundaries[1:]
		}
		n := len(cells)
		if len(boundaries) > 0 {
			n, _ = slices.BinarySearchFunc(cells, boundaries[0], func(c table.Cell, row []byte) int { return bytes.Compare(c.Row, row) })
		}
		part := cells[:n]
		cells = cells[n:]
		group.Go(func() error { return t.mutateInOrder(ctx, kind, family, part) })
	}
	return group.Wait()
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
	ctx, cancel := context.WithTimeout(ctx, t.config.Timeout)
	defer cancel()
	var backoff wait.Backoff
	for {
		var actions []*pb.Action
		response, _, err := send[pb.MultiResponse](ctx, t, "Multi", cells[0].Row, func(r hrpc.RegionInfo) proto.Message {
			actions = firstActions(r, kind, family, cells)
			return &pb.MultiRequest{RegionAction: []*pb.RegionAction{{Region: specifier(r), Action: actions}}}
		})
		if err != nil {
			return 0, err
		}
		err = multiError(response, len(actions))
		if err == nil {
			return len(actions), nil
		}
		if !passing(err) || !backoff.Sleep(ctx) {
			return 0, failure("Multi", err)
		}
		// gohbase does not look inside our response. A plain call makes it notice a region that has gone.
		if _, err := t.locate(ctx, cells[0].Row); err != nil {
			return 0, err
		}
	}
}

// firstActions returns the mutations of the first cells, as many as lie in a region and fit in one Multi.
func firstActions(r hrpc.RegionInfo, kind pb.MutationProto_MutationType, family table.Family, cells []table.Cell) []*pb.Action {
	var actions []*pb.Action
	size := 0
	for i := range min(len(cells), multiCells) {
		if size >= multiBytes || !endsAfter(r, cells[i].Row) {
			break
		}
		actions = append(actions, &pb.Action{Index: new(uint32(i)), Mutation: mutation(kind, family, &cells[i])})
		size += len(cells[i].Value)
	}
	return actions
}

func mutation(kind pb.MutationProto_MutationType, family table.Family, c *table.Cell) *pb.MutationProto {
	value := &pb.MutationProto_ColumnValue_QualifierValue{Qualifier: c.Qualifier, Timestamp: new(uint64(c.Version))}
	switch {
	case kind == pb.MutationProto_DELETE:
		value.DeleteType = pb.MutationProto_DELETE_ONE_VERSION.Enum()
	case c.Value == nil:
		value.Value = []byte{} // HBase refuses an absent one
	default:
		value.Value = c.Value
	}
	return &pb.MutationProto{
		Row: c.Row, MutateType: &kind,
		// By default HBase answers once its WAL is flushed to the DataNodes' memory, and the log is trimmed on that answer.
		// Each region server has its own WAL, so syncing the checkpoint alone would not cover the cells.
		Durability: pb.MutationProto_FSYNC_WAL.Enum(),
		ColumnValue: []*pb.MutationProto_ColumnValue{{
			Family: []byte{byte(family)}, QualifierValue: []*pb.MutationProto_ColumnValue_QualifierValue{value},
		}},
	}
}

// multiError returns nil only if the response accounts for every action.
func multiError(response *pb.MultiResponse, actions int) error {
	for _, region := range response.RegionActionResult {
		if region.Exception != nil {
			return javaError(region.Exception)
		}
		for _, result := range region.ResultOrException {
			if result.Exception != nil {
				return javaError(result.Exception)
			}
			actions--
		}
	}
	if actions != 0 {
		return errors.New("the response does not answer every action")
	}
	return nil
}

// passing reports whether an error comes from a region that is busy, moving or splitting.
func passing(err error) bool {
	class, _, _ := strings.Cut(err.Error(), ":")
	return slices.Contains([]string{
		"NotServingRegionException", "RegionMovedException", "RegionOpeningException", "RegionTooBusyException",
		"CallQueueTooBigException", "RpcThrottlingException",
	}, class[strings.LastIndexByte(class, '.')+1:])
}
