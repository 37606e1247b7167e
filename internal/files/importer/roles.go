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

// The roles. Beside Date or Year, Time is the time of day. Hour also reads 1330 and 133059. Value finds its type by itself,
// Number drops a unit that all cells share, and Mixed gives each cell the type that it looks like.
const (
	Time        Role = sheet.TimeColumn
	Date        Role = "date"
	Year        Role = sheet.YearColumn
	Month       Role = sheet.MonthColumn
	Day         Role = sheet.DayColumn
	DayOfYear   Role = sheet.DayOfYearColumn
	Hour        Role = sheet.HourColumn
	Minute      Role = sheet.MinuteColumn
	Second      Role = sheet.SecondColumn
	Millisecond Role = sheet.MillisecondColumn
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
	return []Role{
		Time, Date, Year, Month, Day, DayOfYear, Hour, Minute, Second, Millisecond, Zone, Class, Label, Attribute,
		Latitude, Longitude, Elevation, ElevationMM, ElevationFt, Value, Number, Text, Mixed, Ignore,
	}
}

func (r Role) isValue() bool { return r == Value || r == Number || r == Text || r == Mixed }

// isNumeric reports whether a column of that role may hold numbers with decimals.
func (r Role) isNumeric() bool { return r == Value || r == Number || r == Latitude || r == Longitude }

// Fold returns a column's name as Options has it, and as it becomes a class or a label: in lower case, with single spaces.
func Fold(name string) string { return sheet.Fold(name) }

// roleOfName returns what a header suggests, or nothing.
func roleOfName(name string) Role { return Role(sheet.Suggests(name)) }

// with returns the index of the first column of a role, or -1.
func (t *table) with(role Role) int {
	return slices.IndexFunc(t.columns, func(c *column) bool { return c.role == role })
}

// free returns the first column without a role that passes a test, trying the tests in turn, or nil.
func (t *table) free(tests ...func(*column) bool) *column {
	for _, test := range tests {
		for _, c := range t.columns {
			if c.role == "" && test(c) {
				return c
			}
		}
	}
	return nil
}

// offer gives a role that no column has to the first free one that fits. It reports whether a column has the role now.
func (t *table) offer(role Role, fits func(*column) bool) bool {
	if t.with(role) >= 0 {
		return true
	}
	c := t.free(fits)
	if c != nil {
		c.role = role
	}
	return c != nil
}

// suggesting returns the test of whether a column's header suggests a role.
func suggesting(role Role) func(*column) bool {
	return func(c *column) bool { return roleOfName(c.header) == role || (role == Longitude && c.name == "long") }
}

// assign gives each column its role, from the flags, the header and the sample.
func (t *table) assign(sample []*row) error {
	if err := t.assignGiven(); err != nil {
		return err
	}
	if err := t.assignTime(sample); err != nil {
		return err
	}
	t.assignPlace()
	if err := t.assignRest(); err != nil {
		return err
	}
	t.chooseLabels()
	return t.index()
}

// assignGiven assigns the roles that flags and prefixes such as label: give.
func (t *table) assignGiven() error {
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(t.options.Roles)), slices.Sorted(maps.Keys(t.options.Renames))) {
		if !slices.ContainsFunc(t.columns, func(c *column) bool { return c.name == name }) {
			return fmt.Errorf("it has no column %q; its columns are %q", name, t.layout.names)
		}
	}
	for _, c := range t.columns {
		c.role = t.options.Roles[c.name]
		if renamed := t.options.Renames[c.name]; renamed != "" && (c.role == "" || c.role.isValue()) {
			c.name = renamed
			c.role = cmp.Or(c.role, Value)
			continue
		}
		prefix, key, _ := strings.Cut(c.header, ":")
		if key != "" && (Role(prefix) == Label || Role(prefix) == Attribute) {
			c.name = key
			c.role = cmp.Or(c.role, Role(prefix))
		}
	}
	return nil
}

// assignPlace finds the position and the elevation. Columns that are named so and hold no degrees, as NMEA's do not, are left as values.
func (t *table) assignPlace() {
	for _, role := range [...]Role{Latitude, Longitude} {
		c := t.free(suggesting(role))
		if t.with(role) < 0 && (c == nil || (c.cells > 0 && !c.most(c.degrees))) {
			return
		}
	}
	for _, role := range [...]Role{Latitude, Longitude, Elevation, ElevationMM, ElevationFt} {
		t.offer(role, suggesting(role))
	}
}

// isNamedValue reports whether a column holds values by its very name, as in a table with a row for each value.
func (c *column) isNamedValue() bool {
	return sheet.IsValueName(Fold(c.header)) && (c.role == "" || c.role.isValue())
}

// assignRest makes values and labels of the columns that are left.
func (t *table) assignRest() error {
	long := slices.ContainsFunc(t.columns, (*column).isNamedValue)
	if long {
		t.offer(Class, suggesting(Class))
	}
	classed := t.with(Class) >= 0
	if classed && !long && !slices.ContainsFunc(t.columns, func(c *column) bool { return c.role.isValue() }) {
		return errors.New("a column of classes needs one of values; give --column NAME=value")
	}
	for i, c := range t.columns {
		// A second time, such as the end of a period, would make a series of each row.
		isSecondTime := c.most(c.dates) && !c.names.repeat() && !t.layout.exported
		switch {
		case c.role != "":
		case c.name == "" && (i == 0 || c.cells == 0), c.name == sheet.PandasIndex: // the row numbers of pandas and R
			c.role = Ignore
		case c.name == "":
			return fmt.Errorf("column %d has values but no name; give --header with a name for each, or leave it out with --column==ignore", i+1)
		case c.isNamedValue(), isSecondTime:
			c.role = Value
		case classed, long && c.kind == texts:
			c.role = Label
		default:
			c.role = Value
			c.undecided = c.mayName()
		}
	}
	return nil
}

// index lists the columns by what is done with them.
func (t *table) index() error {
	t.class, t.lat, t.lon = t.with(Class), t.with(Latitude), t.with(Longitude)
	t.elevation = max(t.with(Elevation), t.with(ElevationMM), t.with(ElevationFt))
	if (t.lat < 0) != (t.lon < 0) {
		return errors.New("a position needs both a latitude and a longitude column")
	}
	t.values, t.naming = nil, nil
	seen := map[string]bool{}
	for i, c := range t.columns {
		what := string(c.role)
		switch {
		case c.role.isValue():
			t.values = append(t.values, i)
			what = "class " + c.name
		case c.role == Label || c.role == Attribute:
			t.naming = append(t.naming, i)
			what += " " + c.name
		case c.role == Class:
			t.naming = append(t.naming, i)
		}
		if seen[what] && c.role != Ignore {
			return fmt.Errorf("two columns would both be the %s%s", gts.Excerpt(what), t.layout.adviseNames())
		}
		seen[what] = true
	}
	if len(t.values) == 0 && t.lat < 0 {
		return errors.New("no column is left for the values")
	}
	for _, i := range t.values {
		t.columns[i].typedBySeries = t.holdsManyThings(t.columns[i])
	}
	return nil
}

// holdsManyThings reports whether a column may hold a temperature in one series and the state of a door in the next.
func (t *table) holdsManyThings(c *column) bool {
	if c.role != Value || len(t.naming) == 0 || t.layout.exported {
		return false
	}
	return t.class >= 0 || len(t.values) == 1 || c.isNamedValue() || sheet.SubjectOf(c.header) == sheet.Reading
}
