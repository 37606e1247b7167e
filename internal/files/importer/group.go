package importer

import (
	"cmp"
	"encoding/binary"
	"errors"

	"github.com/cespare/xxhash/v2"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// typedSeries is how many classes or series of one file have a type of their own. The others share that of their column.
const typedSeries = 50_000

// group is what the rows with the same class, labels and attributes share. Its slices go by the columns of values.
type group struct {
	series  []*Series
	typings []*typing
	course  sheet.Course
}

// findGroup sets the group of a row.
func (r *rows) findGroup(row *row) error {
	r.key = r.key[:0]
	for _, i := range r.naming {
		text := row.text(i)
		r.key = binary.AppendUvarint(r.key, uint64(len(text)+count(row.has(i))))
		r.key = append(r.key, text...)
	}
	r.group = r.groups.known[string(r.key)]
	if r.group != nil {
		return nil
	}
	g, err := r.newGroup(row)
	if err != nil {
		return err
	}
	r.group = r.groups.put(r.key, g, g.series...)
	return nil
}

func (r *rows) newGroup(row *row) (*group, error) {
	class, labels, attributes, err := r.namesOf(row)
	if err != nil {
		return nil, err
	}
	g := new(group)
	if len(r.values) == 0 {
		s, err := r.pass.newSeries(cmp.Or(class, r.options.Class, "position"), labels, attributes)
		g.series = []*Series{s}
		return g, err
	}
	for _, i := range r.values {
		c := r.columns[i]
		name := class
		if r.class < 0 {
			name = r.classOf(c)
		} else if len(r.values) > 1 && !c.isNamedValue() {
			name += "." + c.name
		}
		s, err := r.pass.newSeries(name, labels, attributes)
		if err != nil {
			return nil, err
		}
		g.series = append(g.series, s)
		g.typings = append(g.typings, r.typingOf(c, name, s))
	}
	return g, nil
}

// namesOf returns what a row's columns say of its series.
func (r *rows) namesOf(row *row) (class string, labels, attributes gts.Labels, err error) {
	for _, i := range r.naming {
		c := r.columns[i]
		pair := gts.Label{Key: c.name, Value: row.text(i)}
		switch {
		case row.meaning(i) != spelled:
		case r.layout.exported:
			pair.Value = sheet.UnguardLabel(pair.Value)
		default:
			pair.Value = sheet.UnguardName(pair.Value)
		}
		switch {
		case c.role == Class && !row.has(i):
			return "", nil, nil, errors.New("the class is empty")
		case c.role == Class && r.options.Class != "":
			class = r.options.Class + "." + pair.Value
		case c.role == Class:
			class = pair.Value
		case !row.has(i):
		case c.role == Label:
			labels = append(labels, pair)
		default:
			attributes = append(attributes, pair)
		}
	}
	return class, r.partitions.With(labels...), gts.NewLabels(attributes...), nil
}

// typingOf returns what decides the type of a column's cells in one series.
func (r *rows) typingOf(c *column, class string, s *Series) *typing {
	if !c.typedBySeries {
		return &c.typing
	}
	key := s.id
	if r.class >= 0 {
		key = xxhash.Sum64String(c.header + "\n" + class)
	}
	t := r.typings[key]
	if t != nil {
		return t
	}
	if len(r.typings) == typedSeries || !r.pass.checking {
		return &c.typing
	}
	t = new(typing)
	r.typings[key] = t
	return t
}
