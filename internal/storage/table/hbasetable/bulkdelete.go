package hbasetable

import (
	"context"
	"slices"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/hbasetable/route"
	"github.com/weftdb/weft/pkg/keys"
)

// DeleteRows implements table.Table, with the BulkDelete coprocessor where it is loaded.
// That drops a failed mutation without a word, so a scan follows in any case and deletes what it finds.
func (t *Table) DeleteRows(ctx context.Context, ranges []table.Range, upTo keys.Version) error {
	if !t.noBulkDelete.Load() {
		// After any other error, a call that takes too long for one, the scan does the rest.
		err := t.bulkDeleteAll(ctx, ranges, upTo)
		if route.Threw(err, "UnknownProtocolException") {
			t.noBulkDelete.Store(true)
		}
	}
	n, err := table.DeleteByScan(ctx, t, ranges, upTo)
	t.metrics.ScanDeletedCells.Add(float64(n))
	return err
}

// bulkDeleteAll runs the coprocessor on one region after another.
func (t *Table) bulkDeleteAll(ctx context.Context, ranges []table.Range, upTo keys.Version) error {
	left := slices.Clone(ranges)
	for len(left) > 0 {
		region, err := t.bulkDelete(ctx, left, upTo)
		if err != nil {
			return err
		}
		left = beyond(region, left)
	}
	return nil
}

// bulkDelete runs the coprocessor on the region that holds the first range, and returns that region.
func (t *Table) bulkDelete(ctx context.Context, ranges []table.Range, upTo keys.Version) (*route.Region, error) {
	const (
		scannedFamily = 1 // the type of delete; 0 would delete every family of a row
		rowsPerBatch  = 1000
	)
	row := ranges[0].Start
	response, region, err := send[pb.CoprocessorServiceResponse](ctx, t, "ExecService", row, func(r *route.Region) proto.Message {
		scan := scanOf(table.Scan{Family: table.Values, KeysOnly: true}, within(r, ranges))
		scan.TimeRange.To = new(uint64(upTo) + 1)
		return &pb.CoprocessorServiceRequest{Region: route.Specifier(r.Name), Call: &pb.CoprocessorServiceCall{
			Row: row, ServiceName: new("BulkDeleteService"), MethodName: new("delete"),
			Request: fields{}.message(1, scan).varint(2, scannedFamily).varint(3, uint64(upTo)).varint(4, rowsPerBatch),
		}}
	})
	if err != nil {
		return nil, err
	}
	rowsDeleted := fields(response.GetValue().GetValue()).number(1)
	t.metrics.BulkDeletedRows.Add(float64(rowsDeleted))
	return region, nil
}
