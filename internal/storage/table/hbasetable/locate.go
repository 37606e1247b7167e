package hbasetable

import (
	"context"
	"path"
	"strings"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/hbasetable/route"
)

// Locate implements table.Table.
func (t *Table) Locate(ctx context.Context, row []byte) (table.Region, error) {
	r, err := t.locate(ctx, row)
	if err != nil {
		return table.Region{}, err
	}
	// A region's full name is table,start key,time.hash. and HBase shows it by the hash.
	hash := strings.TrimPrefix(path.Ext(strings.TrimSuffix(string(r.Name), ".")), ".")
	return table.Region{Server: r.Server, Name: hash, Stop: r.Stop}, nil
}

// locate returns the region that serves row now.
func (t *Table) locate(ctx context.Context, row []byte) (*route.Region, error) {
	_, region, err := send[pb.GetResponse](ctx, t, "Get", row, func(r *route.Region) proto.Message {
		return &pb.GetRequest{Region: route.Specifier(r.Name), Get: &pb.Get{Row: row, ExistenceOnly: new(true)}}
	})
	return region, err
}
