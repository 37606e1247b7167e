package dating

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/lifecycle/lifecycletest"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

func TestSeriesAreDatedOnceFormatTwoHasSettled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := lifecycletest.New(t)
		f.Directory.Undated = true
		full, empty := f.Write("full{}", 3, 5), f.Write("empty{}")
		f.PutPoints(full.ID, f.Layout.Delta(f.NextOffset()), -9e15)
		d := &Dater{Log: f.Log, Querier: f.Querier, Ring: f.Ring, Layout: f.Layout, Format: format.At(format.One), Logger: f.Logger, Deadline: time.Second}
		go d.Run(t.Context())
		const settle = settleDeadlines * time.Second

		time.Sleep(3*settle - time.Second)
		d.Format.Raise(format.Two)
		time.Sleep(settle)
		require.Zero(t, f.Ends()[log.Metadata][0])

		time.Sleep(settle)
		spans := map[keys.ID]gts.Span{}
		require.NoError(t, log.Replay(t.Context(), f.Log, log.Metadata, 0, 0, f.Ends()[log.Metadata][0], func(r log.Record) error {
			m, err := record.OpenMetadata(f.Ring, r)
			for _, dating := range m.Datings {
				spans[dating.ID] = dating.Span
			}
			return err
		}))
		require.Equal(t, map[keys.ID]gts.Span{full.ID: {First: -9e15, Last: 5}, empty.ID: gts.Nothing()}, spans)
	})
}
