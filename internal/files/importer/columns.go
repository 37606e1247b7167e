package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// Role is what a column is.
type Role string

// The roles. Time with Date is the time of day. Value finds its type by itself, Number drops a unit that all cells
// share, and Mixed gives each cell the type that it looks like.
const (
	Time        Role = sheet.TimeColumn
	Date        Role = "date"
	Zone        Role = sheet.ZoneColumn
	Class       Role = sheet.ClassColumn
	Label       Role = "label"
	Attribute   Role = "attribute"
	Latitude    Role = sheet.LatitudeColumn
	Longitude   Role = sheet.LongitudeColumn
	Elevation   Role = sheet.ElevationColumn
	ElevationMM Role = sheet.ElevationMMColumn
	ElevationFt Role = sheet.ElevationFtColumn
	Value       Role = "value"
	Number      Role = "number"
	Text        Role = "text"
	Mixed       Role = "mixed"
	Ignore      Role = "ignore"
)

// Roles lists them.
func Roles() []Role {
	return []Role{Time, Date, Zone, Class, Label, Attribute, Latitude, Longitude, Elevation, ElevationMM, ElevationFt, Value, Number, Text, Mixed, Ignore}
}

func (r Role) isValue() bool { return r == Value || r == Number || r == Text || r == Mixed }

// Fold returns a column's name as Options has it, and as it becomes a class or a label: in lower case, with single spaces.
func Fold(name string) string { return sheet.Fold(name) }

// roleOfName returns what a header suggests, or nothing.
func roleOfName(name string) Role { return Role(sheet.Suggests(name)) }

// column is what is known of one.
type column struct {
	header, name string
	role         Role
	kind         kind
	numbers      sheet.Numbers
	doubtLine    int
	unit         string
	example      string
	// dates, clocks and stamps count the cells of the sample that have a date, a time of day, and look like a time at all.
	cells, dates, clocks, stamps int
}

func (t *table) with(role Role) int {
	return slices.IndexFunc(t.columns, func(c *column) bool { return c.role == role })
}

// assign gives each column its role, from the flags, the header and the sample.
func (t *table) assign(o *Options) error {
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(o.Roles)), slices.Sorted(maps.Keys(o.Renames))) {
		if !slices.ContainsFunc(t.columns, func(c *column) bool { return Fold(c.header) == name }) {
			return fmt.Errorf("it has no column %q; its columns are %q", name, t.headers)
		}
	}
	for _, c := range t.columns {
		c.name, c.role = Fold(c.header), o.Roles[Fold(c.header)]
		if prefix, key, ok := strings.Cut(c.header, ":"); ok && (Role(prefix) == Label || Role(prefix) == Attribute) {
			c.name, c.role = key, cmp.Or(c.role, Role(prefix))
		}
	}
	if err := t.assignTime(o); err != nil {
		return err
	}
	offer := func(role Role, fits func(*column) bool) {
		if i := slices.IndexFunc(t.columns, func(c *column) bool { return c.role == "" && fits(c) }); i >= 0 && t.with(role) < 0 {
			t.columns[i].role = role
		}
	}
	suggested := func(role Role) func(*column) bool {
		return func(c *column) bool {
			return roleOfName(c.header) == role || (role == Longitude && c.name == "long")
		}
	}
	if t.isLocal() {
		offer(Zone, suggested(Zone))
	}
	has := func(fits func(*column) bool) bool { return slices.ContainsFunc(t.columns, fits) }
	if (has(suggested(Latitude)) || t.with(Latitude) >= 0) && (has(suggested(Longitude)) || t.with(Longitude) >= 0) {
		offer(Latitude, suggested(Latitude))
		offer(Longitude, suggested(Longitude))
		for _, role := range [...]Role{Elevation, ElevationMM, ElevationFt} {
			offer(role, suggested(role))
		}
	}
	long := has(func(c *column) bool { return sheet.IsValueName(c.name) && (c.role == "" || c.role.isValue()) })
	if long {
		offer(Class, suggested(Class))
	} else if t.with(Class) >= 0 && !has(func(c *column) bool { return c.role.isValue() }) {
		return errors.New("a column of classes needs one of values; give --column NAME=value")
	}
	for i, c := range t.columns {
		switch {
		case c.role != "":
		case c.name == "" && (i == 0 || c.cells == 0), c.name == sheet.PandasIndex: // the row numbers of pandas and R
			c.role = Ignore
		case c.name == "":
			return fmt.Errorf(`column %d has values but no name; give --header, or --column "=ignore"`, i+1)
		case !sheet.IsValueName(c.name) && (t.with(Class) >= 0 || (long && c.kind == texts)):
			c.role = Label
		default:
			c.role = Value
		}
	}
	return t.index(o)
}

// index lists the columns by what is done with them, and names the classes.
func (t *table) index(o *Options) error {
	t.time, t.date, t.class, t.lat, t.lon = t.with(Time), t.with(Date), t.with(Class), t.with(Latitude), t.with(Longitude)
	if t.elevation = max(t.with(Elevation), t.with(ElevationMM), t.with(ElevationFt)); t.time < 0 {
		t.time, t.date = t.date, -1
	}
	if t.zone = t.with(Zone); (t.lat < 0) != (t.lon < 0) {
		return errors.New("a position needs both a latitude and a longitude column")
	}
	t.times.Serials = strings.Contains(t.columns[t.time].name, "dat")
	seen := map[string]bool{}
	for i, c := range t.columns {
		key := string(c.role)
		switch {
		case c.role.isValue():
			c.name = cmp.Or(o.Renames[Fold(c.header)], c.name)
			t.values, key = append(t.values, i), "class "+c.name
		case c.role == Label || c.role == Attribute:
			t.naming, key = append(t.naming, i), key+" "+c.name
		case c.role == Class:
			t.naming = append(t.naming, i)
		}
		if seen[key] && c.role != Ignore {
			return fmt.Errorf("two columns would both be the %s; give --header to name them apart", gts.Excerpt(key))
		}
		seen[key] = true
	}
	if len(t.values) == 0 && t.lat < 0 {
		return errors.New("no column is left for the values")
	}
	return nil
}
