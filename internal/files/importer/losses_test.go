package importer

import (
	"bytes"
	"math"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/require"
)

func TestAWordForNothingIsAValueOfAClassOfText(t *testing.T) {
	got, err := read(t, "time,metric,value\n1970-01-01 00:00:01,alarm,none\n1970-01-01 00:00:02,alarm,fire\n"+
		"1970-01-01 00:00:03,alarm,\n1970-01-01 00:00:01,level,none\n1970-01-01 00:00:02,level,5\n", Options{})
	require.NoError(t, err)
	require.Equal(t, "1000000// alarm{} 'none'\n2000000// alarm{} 'fire'\n2000000// level{} 5\n", got)
}

func TestATimeOfParquetThatIsTooFarIsBad(t *testing.T) {
	type sample struct {
		Time  int64 `parquet:"time,timestamp(millisecond)"`
		Level int64 `parquet:"level"`
	}
	var file bytes.Buffer
	require.NoError(t, parquet.Write(&file, []sample{{1_700_000_000_000, 1}, {math.MaxInt64, 2}}))
	_, err := read(t, file.String(), Options{})
	require.ErrorContains(t, err, `row 2: column "time": it is too large for a time`)
}
