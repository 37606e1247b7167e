package appender

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/wire/prom"
)

func TestHistogramsWaitForFormatTwo(t *testing.T) {
	f := newFixture(t)
	f.appender.format = format.At(format.One)
	commit := func() (Outcome, error) {
		w, err := f.appender.Open(t.Context(), f.caller(), Options{})
		require.NoError(t, err)
		defer w.Close()
		require.NoError(t, f.add(w, "1// a{} 1", "2// a{} H:count=0"))
		return w.Commit()
	}
	_, err := commit()
	require.ErrorIs(t, err, fault.Conflict)
	require.ErrorContains(t, err, "run weft upgrade")
	require.Empty(t, f.stored())

	f.appender.format.Raise(format.Two)
	outcome, err := commit()
	require.NoError(t, err)
	require.Equal(t, Outcome{Points: 2, Histograms: 1}, outcome)
}

func TestUnchangedMetadataIsNotLogged(t *testing.T) {
	f := newFixture(t)
	describe := func(help string) {
		w, err := f.appender.Open(t.Context(), f.caller(), Options{})
		require.NoError(t, err)
		defer w.Close()
		w.Describe(prom.Metadata{Metric: []byte("m"), Type: prom.Gauge, Help: []byte(help)})
		_, err = w.Commit()
		require.NoError(t, err)
	}
	describe("old")
	ends := f.ends()
	describe("old")
	require.Equal(t, ends, f.ends())
	describe("new")
	require.Equal(t, 2, f.announced())
}
