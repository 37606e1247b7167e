package hbasetable

import (
	"context"
	"slices"
	"strings"

	"github.com/tsuna/gohbase/hrpc"
	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// DeleteRows implements table.Table, with the BulkDelete coprocessor where it is loaded.
// That drops a failed mutation without a word, so a scan follows in any case and deletes what it finds.
func (t *Table) DeleteRows(ctx context.Context, ranges []table.Range, upTo keys.Version) error {
	for left := slices.Clone(ranges); len(left) > 0 && !t.noBulkDelete.Load(); {
		region, err := t.bulkDelete(ctx, left, upTo)
		if err == nil {
			left = beyond(region, left)
		} else if strings.Contains(err.Error(), "UnknownProtocolException") {
			t.noBulkDelete.Store(true)
		} else {
			break // a call that takes too long, say; the scan has no such limit
		}
	}
	n, err := table.DeleteByScan(ctx, t, ranges, upTo)
	t.metrics.ScanDeletedCells.Add(float64(n))
	return err
}

// bulkDelete runs the coprocessor on the region that holds the first range.
func (t *Table) bulkDelete(ctx context.Context, ranges []table.Range, upTo keys.Version) (hrpc.RegionInfo, error) {
	const scannedFamily, rowsPerBatch = 1, 1000 // type 0 would delete every family of a row
	row := ranges[0].Start
	response, region, err := send[pb.CoprocessorServiceResponse](ctx, t, "ExecService", row, func(r hrpc.RegionInfo) proto.Message {
		scan := scanOf(table.Scan{Family: table.Values, KeysOnly: true}, within(r, ranges))
		scan.TimeRange.To = new(uint64(upTo) + 1)
		return &pb.CoprocessorServiceRequest{Region: specifier(r), Call: &pb.CoprocessorServiceCall{
			Row: row, ServiceName: new("BulkDeleteService"), MethodName: new("delete"),
			Request: fields{}.message(1, scan).varint(2, scannedFamily).varint(3, uint64(upTo)).varint(4, rowsPerBatch),
		}}
	})
	if err == nil {
		t.metrics.BulkDeletedRows.Add(float64(fields(response.GetValue().GetValue()).number(1)))
	}
	return region, err
}
