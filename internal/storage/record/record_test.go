package record

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

func someIDs() []keys.ID {
	return []keys.ID{{Class: 1, Labels: 2}, {Class: 3, Labels: 2}, {Class: 1, Labels: 4}, {Class: 1, Labels: 4}, {Class: 3, Labels: 2}}
}

func somePoints() []byte {
	var w PointsWriter
	for _, id := range someIDs() {
		w.Add(id, &gts.Point{Time: 5, Value: gts.Long(1)})
	}
	return w.Payload
}

func TestPointsNameEachIDOnce(t *testing.T) {
	require.Len(t, somePoints(), stampSize+4*9+3+1+5*2, "four ids in full, three by rank, one time, and five shapes and values")
}

func TestPointsComeBackInOrder(t *testing.T) {
	ring, r := keys.NewRing(), gtstest.Rand(1)
	var w PointsWriter
	var opener Opener
	var reader PointsReader
	for range 50 {
		w.Reset()
		ids, points := make([]keys.ID, 1+r.IntN(500)), []gts.Point(nil)
		for i := range ids {
			ids[i] = keys.ID{Class: r.Uint64N(3) << 40, Labels: r.Uint64N(200) << 30}
			points = append(points, gtstest.Point(r, gtstest.Pick(r, 0, 7, int64(r.Uint64()))))
			w.Add(ids[i], &points[i])
		}
		opened, err := opener.Open(ring, SealPoints(ring, 3, 9, w.Payload))
		require.NoError(t, err)
		reader.Reset(opened.Payload)
		require.EqualValues(t, 9, reader.Stamp)
		for i, p := range points {
			require.True(t, reader.Next())
			require.Equal(t, []any{ids[i], p.Time, p.Shape(), encoder.AppendBody(nil, &p)}, []any{reader.ID, reader.Time, reader.Shape, reader.Body})
		}
		require.False(t, reader.Next())
		require.NoError(t, reader.Err())
	}
}

func TestARecordIsBoundToItsPlace(t *testing.T) {
	ring := keys.NewRing()
	r := Stamp(ring, 3, 0)
	for _, moved := range []log.Record{{Topic: log.Data, Partition: 2, Offset: 7, Value: r.Value}, {Topic: log.Metadata, Partition: 3, Offset: 7, Value: r.Value}} {
		_, err := Open(ring, moved)
		require.ErrorIs(t, err, fault.Corrupt)
		require.ErrorContains(t, err, "offset 7 of "+moved.Topic.String()+" partition")
	}
	for plain, want := range map[string]string{"\x02\x01": "its format, 02", "\x01\x63": "its kind, 99", "\x01\x01\xff\xff\xff\xff\x0f": "claims to hold"} {
		r.Value = ring.Seal(nil, keys.ForRecord, []byte(plain), place(r))
		_, err := Open(ring, r)
		require.ErrorContains(t, err, want)
	}
}

func TestListings(t *testing.T) {
	ring := keys.NewRing()
	want := Metadata{
		Time:      5,
		Announced: []Announcement{{7, "\x01a\x01k\x01v", &Classes{[]string{"c", "d"}, []uint64{1, 1 << 63}}, gts.Span{First: -3, Last: 4}, false}},
		Datings:   []Dating{{keys.ID{Labels: 3}, gts.Span{First: 1, Last: 2}}},
		Changes:   []Change{{keys.ID{Labels: 2}, gts.FromFlat([]string{"x", ""}), true}},
	}
	got, err := OpenMetadata(ring, want.Seal(ring, 0))
	require.NoError(t, err)
	require.Equal(t, want, got)
	series, err := got.Announced[0].Series()
	require.NoError(t, err)
	require.Equal(t, "d{.app=a,k=v}", string(series[1].AppendText(nil, false)))
}

func FuzzPayloads(f *testing.F) {
	ring := keys.NewRing()
	f.Add(somePoints())
	f.Add(proto.Append(nil, Delete{IDs: []keys.ID{{Class: 1}}}.Proto()))
	f.Add(proto.Append(nil, (&Metadata{Announced: []Announcement{{Classes: new(Classes)}}}).Listing()))
	f.Fuzz(func(t *testing.T, payload []byte) {
		var points PointsReader
		for points.Reset(payload); points.Next(); {
			require.True(t, points.Shape.Valid())
		}
		_, _, labelsErr := encoder.ParseLabels(string(payload))
		_, listingErr := OpenMetadata(ring, Seal(ring, Listing, 0, payload))
		_, deleteErr := OpenMetadata(ring, Seal(ring, CompleteDelete, 0, payload))
		raw := log.Record{}
		raw.Value = ring.Seal(nil, keys.ForRecord, payload, place(raw))
		_, openErr := Open(ring, raw)
		for _, err := range []error{points.Err(), labelsErr, listingErr, deleteErr, openErr} {
			if err != nil {
				require.ErrorIs(t, err, fault.Corrupt)
			}
		}
	})
}
