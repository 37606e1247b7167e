package cells

import (
	"context"
	"errors"
	"slices"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// About how many keys one call of FindExpired reads, and how many markers it returns.
const (
	expiryKeys    = 32768
	expiryMarkers = 4096
)

// Expired is the markers below a cutoff that a scan has found.
type Expired struct {
	// Bare is those of the series that have no cell beneath any of them. Once no such cell can be written, no read needs them.
	Bare []table.Cell
	// Unswept is the other series that have some, in row order.
	Unswept []keys.ID
	// Next is the row at which to go on, or nil.
	Next []byte
}

// FindExpired looks for the markers below a cutoff of a partition's series. The rows are all those of each series, or none.
func FindExpired(ctx context.Context, t table.Table, layout keys.Layout, partition int32, rows table.Range, cutoff keys.Version,
) (Expired, error) {
	var found Expired
	var series expiringSeries
	read := 0
	enough := errors.New("enough keys")
	err := EachHeader(ctx, t, []table.Range{rows}, 0, func(h Header) error {
		if h.ID != series.id {
			if read >= expiryKeys || len(found.Bare) >= expiryMarkers {
				found.Next = layout.MarkerRow(h.ID)
				return enough
			}
			found.add(layout, &series)
			series = expiringSeries{id: h.ID}
		}
		read++
		if layout.Partition(h.ID) == partition {
			series.add(&h, cutoff)
		}
		return nil
	})
	if err != nil && !errors.Is(err, enough) {
		return Expired{}, err
	}
	found.add(layout, &series)
	return found, nil
}

func (e *Expired) add(layout keys.Layout, series *expiringSeries) {
	if series.unswept {
		e.Unswept = append(e.Unswept, series.id)
		return
	}
	for i := range series.markers {
		e.Bare = append(e.Bare, series.markers[i].Cell(layout))
	}
}

// expiringSeries is what a scan has shown of one series.
type expiringSeries struct {
	id keys.ID
	// markers is those below the cutoff. old is made of them when the first cell with points comes.
	markers []Header
	old     *OldMarkers
	unswept bool
}

// add takes the series' next header. Those of its markers come first.
func (s *expiringSeries) add(h *Header, cutoff keys.Version) {
	if h.IsMarker() {
		if h.Version < cutoff {
			s.markers = append(s.markers, *h)
		}
		return
	}
	if s.old == nil {
		s.old = new(NewOldMarkers(s.markers, cutoff))
	}
	s.unswept = s.unswept || s.old.Hide(h)
}

// OldMarkers is one series' markers below a cutoff. The zero value has none.
type OldMarkers struct{ newest markerMap }

// NewOldMarkers takes those of some markers that are below a cutoff.
func NewOldMarkers(markers []Header, cutoff keys.Version) OldMarkers {
	old := slices.DeleteFunc(slices.Clone(markers), func(m Header) bool { return m.Version >= cutoff })
	return OldMarkers{newest: mapMarkers(old)}
}

// Hide reports whether a cell with points is beneath one of them.
func (o OldMarkers) Hide(h *Header) bool {
	return slices.ContainsFunc(o.newest.overlapping(h.Span), func(s markedSpan) bool { return h.Beneath(s.marker, s.span) })
}
