package importer

import (
	"slices"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// statedZone returns the zone that the details above the header give, or nil if they do not speak of one.
// It asks if they give several, or one that cannot be read.
func (l *layout) statedZone() (*time.Location, error) {
	var zones []*time.Location
	for line, cells := range l.details {
		for i := range cells {
			value, speaks := l.zoneDetail(line, i)
			if !speaks {
				continue
			}
			zone, err := sheet.StatedZone(value)
			switch {
			case isQuestion(err):
				return nil, askf("line %d %v", line+1, err)
			case err != nil:
				return nil, askf("line %d speaks of a zone, but %q %v; give the --zone of the times", line+1, gts.Excerpt(value), err)
			case !slices.ContainsFunc(zones, func(known *time.Location) bool { return known.String() == zone.String() }):
				zones = append(zones, zone)
			}
		}
	}
	switch len(zones) {
	case 0:
		return nil, nil
	case 1:
		return zones[0], nil
	}
	var flags []string
	for _, zone := range zones {
		flags = append(flags, flag("zone", zone.String()))
	}
	return nil, askf("the lines above the header name more than one zone; give that of the times, as %s", strings.Join(flags, " or "))
}

// zoneDetail returns the value of the detail that a cell names, if that is the zone. The value follows a colon, or is in the
// next cell, or in the row below if this is a row of names.
func (l *layout) zoneDetail(line, i int) (value string, speaks bool) {
	cells := l.details[line]
	name := cells[i]
	if colon := strings.IndexAny(name, ":="); colon >= 0 {
		value = strings.TrimSpace(name[colon+1:])
		name = name[:colon]
	}
	if !sheet.MentionsZone(name) {
		return "", false
	}
	var candidates []string
	if i+1 < len(cells) {
		candidates = append(candidates, cells[i+1])
	}
	if line+1 < len(l.details) && i < len(l.details[line+1]) {
		candidates = append(candidates, l.details[line+1][i])
	}
	for _, candidate := range slices.Concat([]string{value}, candidates, []string{cells[i]}) {
		if _, err := sheet.StatedZone(candidate); candidate != "" && (err == nil || isQuestion(err)) && !sheet.MentionsZone(candidate) {
			return candidate, true
		}
	}
	return cells[i], true
}
