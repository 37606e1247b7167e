package record

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/fault"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/log"
	"github.com/weftdb/weft/proto"
)

func someEntries() []Entry {
	return []Entry{{keys.ID{Class: 1, Labels: 2}, []byte("a")}, {keys.ID{Class: 3, Labels: 2}, []byte("b")}, {keys.ID{Class: 1, Labels: 4}, []byte("c")}}
}

func TestPointsNameEachIDOnce(t *testing.T) {
	ring := keys.NewRing()
	payload := AppendPoints(nil, 9, someEntries())
	require.Len(t, payload, 1+4*9+2+3*2)
	opened, err := Open(ring, Seal(ring, Points, 3, payload))
	require.NoError(t, err)
	stamp, entries, err := opened.Points()
	require.NoError(t, err)
	require.EqualValues(t, 9, stamp)
	require.Equal(t, someEntries(), entries)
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
		Announced: []*Series{{keys.ID{Class: 1}, gts.Series{App: "a", Class: "c", Labels: gts.FromFlat([]string{"k", "v"})}}},
		Changes:   []Change{{keys.ID{Labels: 2}, gts.FromFlat([]string{"x", ""}), true}},
	}
	got, err := OpenMetadata(ring, SealListing(ring, 0, want.Time, want.Announced, want.Changes))
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func FuzzPayloads(f *testing.F) {
	ring := keys.NewRing()
	f.Add(AppendPoints(nil, 9, someEntries()))
	f.Add(proto.Append(nil, Delete{IDs: []keys.ID{{Class: 1}}}.Proto()))
	f.Add(proto.Append(nil, &proto.Listing{Announced: []*proto.Series{new(Series).Proto()}}))
	f.Fuzz(func(t *testing.T, payload []byte) {
		_, _, pointsErr := (&Opened{Payload: payload}).Points()
		_, listingErr := OpenMetadata(ring, Seal(ring, Listing, 0, payload))
		_, deleteErr := OpenMetadata(ring, Seal(ring, CompleteDelete, 0, payload))
		raw := log.Record{}
		raw.Value = ring.Seal(nil, keys.ForRecord, payload, place(raw))
		_, openErr := Open(ring, raw)
		for _, err := range []error{pointsErr, listingErr, deleteErr, openErr} {
			if err != nil {
				require.ErrorIs(t, err, fault.Corrupt)
			}
		}
	})
}
