package record

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// mostlyNumbers returns a payload of so many points.
func mostlyNumbers(seed, points int) []byte {
	r := gtstest.Rand(seed)
	var w PointsWriter
	for range points {
		p := gtstest.Point(r, gtstest.Pick(r, 0, 7, int64(r.Uint64())))
		if r.IntN(10) > 0 {
			p = gts.Point{Time: p.Time, Value: gtstest.Pick(r, gts.Long(int64(r.Uint64())>>r.IntN(64)), gts.Double(r.Float64()))}
		}
		w.Add(keys.ID{Class: r.Uint64N(3) << 40, Labels: r.Uint64N(uint64(points)) << 40}, &p)
	}
	return w.Payload
}

// requireEntriesAsNext checks that ReadEntries gives the points and the error that Next does.
func requireEntriesAsNext(t *testing.T, payload []byte) {
	var single, many PointsReader
	single.Reset(payload)
	many.Reset(payload)
	entries := make([]Entry, 7)
	for n := many.ReadEntries(entries); n > 0; n = many.ReadEntries(entries) {
		for _, e := range entries[:n] {
			var want, got gts.Point
			more := single.Next()
			single.Get(&want)
			got.Time = e.Time
			if encoder.HasLevel(e.Shape) {
				got.Value = gts.Value{Kind: e.Shape.Kind(), Bits: e.Value}
			} else {
				encoder.DecodeBody(e.Shape, many.BodyOf(&e), &got)
			}
			if !more || single.ID != e.ID || !want.Equal(&got) {
				require.FailNow(t, "an entry is wrong", "%+v, where Next gives %v %+v", e, single.ID, want)
			}
		}
	}
	require.False(t, single.Next())
	require.Equal(t, single.Err(), many.Err())
}

func TestEntriesAreThePointsOfAPayload(t *testing.T) {
	requireEntriesAsNext(t, mostlyNumbers(1, 40_000)) // with ranks of three bytes
	payload := mostlyNumbers(2, 30)
	for i := range payload {
		requireEntriesAsNext(t, payload[:i])
		payload[i] ^= 0x81
		requireEntriesAsNext(t, payload)
		payload[i] ^= 0x81
	}
}

func FuzzReadEntries(f *testing.F) {
	f.Add(mostlyNumbers(3, 20))
	f.Fuzz(requireEntriesAsNext)
}
