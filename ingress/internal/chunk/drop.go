package chunk

import (
	"slices"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/keys"
)

// DropPoints removes the points that drops chooses, which is shown each in turn with its index, and returns how many.
// An unwanted series that keeps no point is taken out of Uses, and so is not listed.
func (p *Part) DropPoints(drops func(index int, point *record.PointsReader) bool, unwanted func(keys.ID) bool) int {
	var points record.PointsReader
	var kept record.PointsWriter
	hasPoints := map[keys.ID]bool{}
	steps := slices.Clone(p.Steps) // drops may be going through the originals
	toRenumber := steps
	dropped := 0

	points.Reset(p.Points.Payload)
	for index := 0; points.Next(); index++ {
		for len(toRenumber) > 0 && toRenumber[0].From <= index {
			toRenumber[0].From = index - dropped
			toRenumber = toRenumber[1:]
		}
		if drops(index, &points) {
			dropped++
			continue
		}
		hasPoints[points.ID] = true
		kept.AddEncoded(&points)
	}

	p.Points = kept
	p.Steps = steps
	p.count -= dropped
	p.dropUses(func(id keys.ID) bool { return unwanted(id) && !hasPoints[id] })
	return dropped
}

func (p *Part) dropUses(gone func(keys.ID) bool) {
	uses := p.Uses[:0]
	spans := p.Spans[:0]
	for i, u := range p.Uses {
		u.Classes = without(u.Classes, func(class uint64) bool { return gone(keys.ID{Class: class, Labels: u.Name.LabelsID}) })
		if len(u.Classes.IDs) > 0 {
			uses = append(uses, u)
			spans = append(spans, p.Spans[i])
		}
	}
	p.Uses = uses
	p.Spans = spans
}

// without returns the classes that are not gone: all itself, if none is.
func without(all *record.Classes, gone func(class uint64) bool) *record.Classes {
	if !slices.ContainsFunc(all.IDs, gone) {
		return all
	}
	left := new(record.Classes)
	for i, class := range all.IDs {
		if !gone(class) {
			left.IDs = append(left.IDs, class)
			left.Names = append(left.Names, all.Names[i])
		}
	}
	return left
}
