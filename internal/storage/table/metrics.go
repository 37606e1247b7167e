package table

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Metrics counts a table's work.
type Metrics struct {
	ScannedRows, ScannedCells, ScannedBytes prometheus.Counter
	PutCells, PutBytes                      prometheus.Counter
	BulkDeletedRows, ScanDeletedCells       prometheus.Counter
}

// NewMetrics registers the counters with r, which may be nil.
func NewMetrics(r prometheus.Registerer) *Metrics {
	counter := func(name, help string) prometheus.Counter {
		return promauto.With(r).NewCounter(prometheus.CounterOpts{Name: "weft_table_" + name + "_total", Help: help})
	}
	return &Metrics{
		ScannedRows:      counter("scanned_rows", "Rows that scans looked at, filtered or not. On HBase, as the region servers count them."),
		ScannedCells:     counter("scanned_cells", "Cells that scans received."),
		ScannedBytes:     counter("scanned_bytes", "Bytes of values that scans received."),
		PutCells:         counter("put_cells", "Cells written."),
		PutBytes:         counter("put_bytes", "Bytes of values written."),
		BulkDeletedRows:  counter("bulk_deleted_rows", "Rows swept by the BulkDelete coprocessor."),
		ScanDeletedCells: counter("scan_deleted_cells", "Cells swept by a scan and Deletes."),
	}
}

// CountPut counts cells as written.
func (m *Metrics) CountPut(cells []Cell) { count(m.PutCells, m.PutBytes, cells) }

// CountScanned counts cells as received.
func (m *Metrics) CountScanned(cells ...Cell) { count(m.ScannedCells, m.ScannedBytes, cells) }

func count(number, size prometheus.Counter, cells []Cell) {
	bytes := 0
	for i := range cells {
		bytes += len(cells[i].Value)
	}
	number.Add(float64(len(cells)))
	size.Add(float64(bytes))
}
