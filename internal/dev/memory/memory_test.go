package memory

import (
	"testing"

	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/log/logtest"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/tabletest"
)

func TestLog(t *testing.T) {
	logtest.Run(t, func(*testing.T) func() log.Log {
		l := NewLog(logtest.Partitions)
		return func() log.Log { return l }
	})
}

func TestTable(t *testing.T) {
	tabletest.Run(t, func(*testing.T) table.Table { return NewTable() })
}
