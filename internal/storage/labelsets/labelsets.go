// Package labelsets reads and writes the rows of names: one for each labels id, which has the labels once and then each class.
//
// A row is written whole, at the version of the metadata offset that it is true of, so of several writers the latest wins. It is one
// encrypted cell. Once its last series is deleted that cell is empty, and hides what a stale writer puts until it expires.
// A row with very many classes has them in pages, which are its other cells and count only while the first says so.
package labelsets

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/s2"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

const (
	// pagedBytes is about the size from which a row is cut into pages. HBase takes cells of 10 MB.
	pagedBytes = 256 << 10
	pages      = 64
	// classBytes is about what a class takes beside its name.
	classBytes = 8
)

// Set is the series that have the same labels.
type Set struct {
	App     string
	Labels  gts.Labels
	Classes []Class
}

// Class is one series of a set.
type Class struct {
	Name string
	// Activity is its last, in milliseconds.
	Activity int64
	// Listed is the version of a record as of which it is listed. No complete delete of it has come after that one.
	Listed keys.Version
}

// Row is the series that have one labels id.
type Row struct {
	LabelsID uint64
	Version  keys.Version
	// Sets has several only where the row is in pages, or the ids of different labels collide.
	Sets []Set
	// HasPages says that the table holds pages of the row that are not empty, whether or not they count.
	HasPages bool
}

// Ranges returns the rows of some labels ids, which are distinct and in row order.
func Ranges(layout keys.Layout, labelsIDs []uint64) []table.Range {
	ranges := make([]table.Range, len(labelsIDs))
	for i, labelsID := range labelsIDs {
		ranges[i] = table.Row(layout.NamesRow(labelsID))
	}
	return ranges
}

// Each visits the rows in some ranges, the empty ones too. The visitor may keep them.
func Each(ctx context.Context, t table.Table, ring *keys.Ring, ranges []table.Range, visit func(*Row) error) error {
	return EachStored(ctx, t, ranges, func(cells []table.Cell) error {
		row, err := Open(ring, cells)
		if err != nil {
			return err
		}
		return visit(row)
	})
}

// EachStored visits the cells of each row in some ranges.
func EachStored(ctx context.Context, t table.Table, ranges []table.Range, visit func([]table.Cell) error) error {
	if len(ranges) == 0 {
		return nil
	}
	return table.EachRow(ctx, t, table.Scan{Family: table.Meta, Ranges: ranges}, visit)
}

// Open reads the cells of one row, in the table's order. It fails with fault.Corrupt.
func Open(ring *keys.Ring, cells []table.Cell) (*Row, error) { return openRow(ring, cells, false) }

// OpenAll is Open, but also takes the pages that do not count. It gives every name that the cells hold.
func OpenAll(ring *keys.Ring, cells []table.Cell) (*Row, error) { return openRow(ring, cells, true) }

func openRow(ring *keys.Ring, cells []table.Cell, paged bool) (*Row, error) {
	labelsID, err := keys.LabelsIDOf(cells[0].Row)
	if err != nil {
		return nil, err
	}
	row := &Row{LabelsID: labelsID}
	for i := range cells {
		c := &cells[i]
		isPage := len(c.Qualifier) > 0
		if !isPage {
			row.Version = c.Version
		}
		if len(c.Value) == 0 {
			continue
		}
		row.HasPages = row.HasPages || isPage
		if isPage && !paged {
			continue
		}
		stored, err := open(ring, c)
		if err == nil {
			row.Sets, err = appendSets(row.Sets, stored)
		}
		if err != nil {
			return nil, fault.Corrupt.Errorf("row %x: %w", c.Row, err)
		}
		paged = paged || stored.GetPaged()
	}
	return row, nil
}

func open(ring *keys.Ring, c *table.Cell) (*proto.LabelSets, error) {
	compressed, err := ring.Open(nil, keys.ForSeries, c.Value, place(c))
	if err != nil {
		return nil, err
	}
	plain, err := s2.Decode(nil, compressed)
	if err != nil {
		return nil, err
	}
	stored := new(proto.LabelSets)
	return stored, proto.Unmarshal(plain, stored)
}

// place returns what binds a sealed value to its cell.
func place(c *table.Cell) []byte { return append(slices.Clip(c.Row), c.Qualifier...) }

func appendSets(sets []Set, stored *proto.LabelSets) ([]Set, error) {
	for _, s := range stored.Sets {
		app, labels, err := encoder.ParseLabels(s.Labels)
		if err != nil {
			return nil, fmt.Errorf("the labels: %w", err)
		}
		if len(s.Activities) != len(s.Classes) || len(s.Listed) != len(s.Classes) {
			return nil, errors.New("a class lacks its activity or its version")
		}
		set := Set{App: app, Labels: labels, Classes: make([]Class, len(s.Classes))}
		var previous Class
		for i, name := range s.Classes {
			previous = Class{Name: name, Activity: previous.Activity + s.Activities[i], Listed: previous.Listed + keys.Version(s.Listed[i])}
			set.Classes[i] = previous
		}
		sets = append(sets, set)
	}
	return sets, nil
}

// Writes is the cells of some rows, in stages. Each stage must be in the table before the next is put.
type Writes [3][]table.Cell

// The stages: pages come before the first cell says that they count, and are emptied after it says that they do not.
const (
	newPages = iota
	firstCells
	emptiedPages
)

// Add adds the cells that make the table hold a row.
func (w *Writes) Add(ring *keys.Ring, layout keys.Layout, row *Row) {
	key := layout.NamesRow(row.LabelsID)
	add := func(stage int, qualifier []byte, stored *proto.LabelSets) {
		c := table.Cell{Row: key, Qualifier: qualifier, Version: row.Version}
		if len(stored.Sets) > 0 || stored.GetPaged() {
			c.Value = ring.Seal(nil, keys.ForSeries, s2.EncodeBetter(nil, proto.Append(nil, stored)), place(&c))
		}
		w[stage] = append(w[stage], c)
	}

	if !row.NeedsPages() {
		add(firstCells, nil, protoOf(row.Sets))
		for page := 0; row.HasPages && page < pages; page++ {
			add(emptiedPages, []byte{byte(page)}, new(proto.LabelSets))
		}
		return
	}
	// Every page is written, changed or not, so that none is left for a stale writer's to outrank.
	for page, sets := range inPages(row.Sets) {
		add(newPages, []byte{byte(page)}, protoOf(sets))
	}
	add(firstCells, nil, &proto.LabelSets{Paged: new(true)})
}

// Put writes the stages.
func (w *Writes) Put(ctx context.Context, t table.Table) error {
	return table.PutInTurn(ctx, t, table.Meta, w[:])
}

// NeedsPages reports whether the row is too large for one cell.
func (r *Row) NeedsPages() bool {
	size := 0
	for _, set := range r.Sets {
		for _, class := range set.Classes {
			size += len(class.Name) + classBytes
		}
	}
	return size > pagedBytes
}

// inPages deals out the classes by their names. Each so keeps its page, and pages of different versions lose none.
func inPages(sets []Set) [pages][]Set {
	var all [pages][]Set
	for _, set := range sets {
		var classes [pages][]Class
		for _, class := range set.Classes {
			page := xxhash.Sum64String(class.Name) % pages
			classes[page] = append(classes[page], class)
		}
		for page := range classes {
			if len(classes[page]) > 0 {
				all[page] = append(all[page], Set{App: set.App, Labels: set.Labels, Classes: classes[page]})
			}
		}
	}
	return all
}

func protoOf(sets []Set) *proto.LabelSets {
	stored := new(proto.LabelSets)
	for _, set := range sets {
		n := len(set.Classes)
		s := &proto.LabelSet{
			Labels:  string(encoder.AppendLabels(nil, set.App, set.Labels)),
			Classes: make([]string, n), Activities: make([]int64, n), Listed: make([]int64, n),
		}
		var previous Class
		for i, class := range set.Classes {
			s.Classes[i] = class.Name
			s.Activities[i] = class.Activity - previous.Activity
			s.Listed[i] = int64(class.Listed - previous.Listed)
			previous = class
		}
		stored.Sets = append(stored.Sets, s)
	}
	return stored
}

// EachSeries visits the series of the row.
func (r *Row) EachSeries(ring *keys.Ring, visit func(keys.ID, *Set, *Class)) {
	for i := range r.Sets {
		set := &r.Sets[i]
		for j := range set.Classes {
			class := &set.Classes[j]
			visit(keys.ID{Class: ring.ClassID(set.App, class.Name), Labels: r.LabelsID}, set, class)
		}
	}
}
