package hbasetable

import (
	"context"
	"path"
	"strings"

	"github.com/tsuna/gohbase/hrpc"
	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/table"
)

// Locate implements table.Table.
func (t *Table) Locate(ctx context.Context, row []byte) (table.Region, error) {
	r, err := t.locate(ctx, row)
	if err != nil {
		return table.Region{}, err
	}
	serving := r.Client()
	if serving == nil {
		return table.Region{}, fault.Unavailable.Errorf("a region of HBase is moving; try again shortly")
	}
	// A region's full name is table,start key,time.hash. and HBase shows it by the hash.
	hash := strings.TrimPrefix(path.Ext(strings.TrimSuffix(string(r.Name()), ".")), ".")
	return table.Region{Server: serving.Addr(), Name: hash, Stop: r.StopKey()}, nil
}

// locate returns the region that serves row now.
func (t *Table) locate(ctx context.Context, row []byte) (hrpc.RegionInfo, error) {
	_, region, err := send[pb.GetResponse](ctx, t, "Get", row, func(r hrpc.RegionInfo) proto.Message {
		return &pb.GetRequest{Region: specifier(r), Get: &pb.Get{Row: row, ExistenceOnly: new(true)}}
	})
	return region, err
}
