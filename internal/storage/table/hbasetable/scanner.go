package hbasetable

import (
	"bytes"
	"context"
	"io"
	"math"
	"slices"

	"github.com/tsuna/gohbase/filter"
	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/hbasetable/route"
	"github.com/weftdb/weft/pkg/keys"
)

// How far a scan reads ahead. A lazy one starts with lazyResults results of lazyCells cells,
// and doubles that at each call until it skips.
const (
	responseBytes = 2 << 20
	lazyCells     = 2
	lazyResults   = 2
)

// scanner opens a region scanner, and so a snapshot, in each region that has a range in it.
// Once one is lost it fails rather than go on from another moment.
type scanner struct {
	// scan's Ranges are those that are left.
	scan  table.Scan
	ctx   context.Context
	table *Table
	cells []table.Cell // read ahead
	err   error
	// raw, if set, makes it a raw scan, and is shown each cell that the files hold, tombstones too.
	raw func(*pb.Cell)

	// open says that a region server holds a scanner for us, which the rest describes.
	open    bool
	id      uint64
	region  *route.Region
	calls   uint64 // HBase checks this count, so that a lost response cannot go unnoticed
	results uint32 // asked for in the last call
}

// Scan implements table.Table.
func (t *Table) Scan(ctx context.Context, scan table.Scan) table.Scanner {
	return t.newScanner(ctx, scan)
}

func (t *Table) newScanner(ctx context.Context, scan table.Scan) *scanner {
	scan.Ranges = slices.Clone(scan.Ranges)
	return &scanner{scan: scan, ctx: ctx, table: t}
}

func (s *scanner) Next() (table.Cell, error) {
	for len(s.cells) == 0 {
		if s.err != nil {
			return table.Cell{}, s.err
		}
		if len(s.scan.Ranges) == 0 {
			return table.Cell{}, io.EOF
		}
		s.err = s.fetch()
	}
	cell := s.cells[0]
	s.cells = s.cells[1:]
	return cell, nil
}

func (s *scanner) SkipTo(row []byte) {
	for len(s.cells) > 0 && bytes.Compare(s.cells[0].Row, row) < 0 {
		s.cells = s.cells[1:]
	}
	if len(s.cells) == 0 {
		s.Close()
		s.scan.Ranges = table.From(s.scan.Ranges, row)
	}
}

// fetch makes one call, which opens a scanner in the next region if none is open. It may bring no cell.
func (s *scanner) fetch() error {
	switch {
	case !s.scan.Lazy:
		s.results = math.MaxInt32
	case !s.open:
		s.results = lazyResults
	default:
		s.results = min(2*s.results, 1<<20)
	}
	if !s.open {
		s.calls = 0
	}
	response, region, err := send[pb.ScanResponse](s.ctx, s.table, "Scan", s.scan.Ranges[0].Start, s.request)
	if err != nil {
		return err
	}
	// Before HBASE-28595 a call that is repeated to a scanner which has just closed gets an empty reply, and the cells
	// of the first reply are lost. Every true reply has this field.
	if response.MoreResultsInRegion == nil {
		return fault.Unavailable.Errorf("HBase Scan: the last reply of a region's scanner was lost")
	}
	if !s.open {
		s.open = true
		s.id = response.GetScannerId()
		s.region = region
	}
	s.calls++
	s.take(response)
	if !response.GetMoreResultsInRegion() || !response.GetMoreResults() { // the server has closed its scanner
		s.open = false
		s.scan.Ranges = beyond(s.region, s.scan.Ranges)
	}
	return nil
}

// request returns the next call, to a region.
func (s *scanner) request(r *route.Region) proto.Message {
	request := &pb.ScanRequest{
		NumberOfRows: &s.results, NextCallSeq: &s.calls,
		ClientHandlesPartials: new(true), ClientHandlesHeartbeats: new(true), TrackScanMetrics: new(true),
	}
	if s.open {
		request.ScannerId = &s.id
		return request
	}
	request.Region = route.Specifier(r.Name)
	request.Scan = scanOf(s.scan, within(r, s.scan.Ranges))
	if s.raw != nil {
		request.Scan.MaxVersions = new(uint32(math.MaxInt32))
		request.Scan.Attribute = []*pb.NameBytesPair{{Name: new("_raw_"), Value: []byte{0xff}}}
	}
	return request
}

// take keeps the cells of a response, or shows them to s.raw.
func (s *scanner) take(response *pb.ScanResponse) {
	for _, result := range response.Results {
		for _, c := range result.Cell {
			if s.raw != nil {
				s.raw(c)
				continue
			}
			s.cells = append(s.cells, table.Cell{Row: c.Row, Qualifier: c.Qualifier, Version: keys.Version(c.GetTimestamp()), Value: c.Value})
		}
	}
	s.table.metrics.CountScanned(s.cells...)
	s.table.metrics.ScannedRows.Add(float64(rowsScanned(response)))
}

// Close lets the region server free its scanner before the lease runs out.
func (s *scanner) Close() {
	if !s.open {
		return
	}
	s.open = false
	request := &pb.ScanRequest{ScannerId: new(s.id), CloseScanner: new(true), NumberOfRows: new(uint32(0))}
	ctx := context.WithoutCancel(s.ctx)
	row := s.scan.Ranges[0].Start
	go func() {
		_, _, _ = send[pb.ScanResponse](ctx, s.table, "Scan", row, func(*route.Region) proto.Message { return request })
	}()
}

// scanOf returns the request for some of a scan's ranges.
func scanOf(s table.Scan, ranges []table.Range) *pb.Scan {
	scan := &pb.Scan{
		Column:        []*pb.Column{{Family: []byte{byte(s.Family)}}},
		StartRow:      ranges[0].Start,
		StopRow:       ranges[len(ranges)-1].Stop,
		TimeRange:     &pb.TimeRange{From: new(uint64(s.MinVersion))},
		MaxResultSize: new(uint64(responseBytes)),
		CacheBlocks:   new(!s.KeysOnly),
	}
	if s.Lazy {
		scan.BatchSize = new(uint32(lazyCells))
	}
	var filters []filter.Filter
	if len(ranges) > 1 {
		rows := make([]*filter.RowRange, len(ranges))
		for i, r := range ranges {
			rows[i] = filter.NewRowRange(r.Start, r.Stop, true, false)
		}
		filters = append(filters, filter.NewMultiRowRangeFilter(rows))
	}
	if s.KeysOnly {
		filters = append(filters, filter.NewKeyOnlyFilter(false))
	}
	if len(filters) > 1 {
		filters[0] = filter.NewList(filter.MustPassAll, filters...)
	}
	if len(filters) > 0 {
		scan.Filter, _ = filters[0].ConstructPBFilter() // fails only for a missing field
	}
	return scan
}

// rowsScanned reads the region server's own count out of the scan metrics (field 10) of a response.
func rowsScanned(response *pb.ScanResponse) (rows uint64) {
	for _, metrics := range unknownFields(response).messages(10) {
		for _, pair := range metrics.messages(1) {
			if name := pair.messages(1); len(name) == 1 && string(name[0]) == "ROWS_SCANNED" {
				rows += pair.number(2)
			}
		}
	}
	return rows
}
