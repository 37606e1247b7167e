package peer

import (
	"iter"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// encodePoints gives each series with its points in their order, in pieces of about writePageBytes at most.
func encodePoints(all []service.SeriesPoints) iter.Seq[*proto.WrittenSeries] {
	return func(yield func(*proto.WrittenSeries) bool) {
		for _, s := range all {
			labels := s.Labels.Flat()
			for next := 0; next < s.Points.Len(); {
				piece := &proto.WrittenSeries{ClassName: s.Class, Labels: labels}
				piece.Points, next = encodePiece(s.Points, next)
				if !yield(piece) {
					return
				}
			}
		}
	}
}

// encodePiece encodes points from an index on, at least one. It also returns the index of the first that it has left.
func encodePiece(points *gts.Points, from int) (payload []byte, next int) {
	var w record.PointsWriter
	var point gts.Point
	for next = from; next < points.Len() && len(w.Payload) < writePageBytes; next++ {
		points.Get(next, &point)
		w.Add(keys.ID{}, &point)
	}
	return w.Payload, next
}

// decodePoints is the inverse of encodePoints. It ends with the first error.
func decodePoints(pieces iter.Seq2[*proto.WrittenSeries, error]) iter.Seq2[service.SeriesPoints, error] {
	var points gts.Points
	return decodeEach(pieces, func(piece *proto.WrittenSeries) (service.SeriesPoints, error) {
		var r record.PointsReader
		var point gts.Point
		points.Reset()
		r.Reset(piece.Points)
		for r.Next() {
			r.Get(&point)
			points.Append(&point)
		}
		return service.SeriesPoints{Class: piece.ClassName, Labels: gts.FromFlat(piece.Labels), Points: &points}, r.Err()
	})
}

func encodeAttributes(all []service.SeriesAttributes) iter.Seq[*proto.WrittenSeries] {
	return func(yield func(*proto.WrittenSeries) bool) {
		for _, s := range all {
			if !yield(&proto.WrittenSeries{ClassName: s.Class, Labels: s.Labels.Flat(), Attributes: s.Attributes.Flat()}) {
				return
			}
		}
	}
}

// decodeAttributes is the inverse of encodeAttributes. It ends with the first error.
func decodeAttributes(pieces iter.Seq2[*proto.WrittenSeries, error]) iter.Seq2[service.SeriesAttributes, error] {
	return decodeEach(pieces, func(s *proto.WrittenSeries) (service.SeriesAttributes, error) {
		return service.SeriesAttributes{Class: s.ClassName, Labels: gts.FromFlat(s.Labels), Attributes: gts.FromFlat(s.Attributes)}, nil
	})
}

func decodeEach[T any](pieces iter.Seq2[*proto.WrittenSeries, error], decode func(*proto.WrittenSeries) (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for piece, err := range pieces {
			var decoded T
			if err == nil {
				decoded, err = decode(piece)
			}
			if !yield(decoded, err) || err != nil {
				return
			}
		}
	}
}

// sizeOf returns about the bytes that a series takes in a page.
func sizeOf(s *proto.WrittenSeries) int {
	size := 16 + len(s.ClassName) + len(s.Points)
	for _, text := range s.Labels {
		size += 1 + len(text)
	}
	for _, text := range s.Attributes {
		size += 1 + len(text)
	}
	return size
}
