package promql

import (
	"bytes"
	"fmt"
	"io"
	"testing"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/stretchr/testify/require"
)

func wideMatrix(series, samples int) promql.Matrix {
	matrix := make(promql.Matrix, series)
	for i := range matrix {
		matrix[i].Metric = labels.FromStrings("host", fmt.Sprint(i))
		for t := range samples {
			matrix[i].Floats = append(matrix[i].Floats, promql.FPoint{T: int64(t), F: float64(i + t)})
		}
	}
	return matrix
}

func TestALongListIsLaidOutAsAShortOne(t *testing.T) {
	for _, matrix := range []promql.Matrix{{}, wideMatrix(1, 1), wideMatrix(5000, 7), wideMatrix(3, partWeight), wideMatrix(2, 5*partWeight)} {
		var want, got bytes.Buffer
		plain := answer{data: func(o *output) { writeList(o, matrix, (*output).series) }}
		require.NoError(t, plain.write(&want))
		parallel := answer{data: func(o *output) { writeLongList(o, matrix, (*output).series, weighSeries) }}
		require.NoError(t, parallel.write(&got))
		require.Equal(t, want.String(), got.String())
	}
}

func TestALongListStopsOnceTheClientHasGone(t *testing.T) {
	reader, gone := io.Pipe()
	require.NoError(t, reader.Close())
	matrix := wideMatrix(10*mostLanes, partWeight)
	laidOut := make(chan struct{}, len(matrix))
	a := answer{data: func(o *output) {
		writeLongList(o, matrix, func(*output, promql.Series) { laidOut <- struct{}{} }, weighSeries)
	}}
	require.ErrorIs(t, a.write(gone), io.ErrClosedPipe)
	require.LessOrEqual(t, len(laidOut), mostLanes+1)
}
