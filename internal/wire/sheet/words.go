package sheet

import (
	"slices"
	"strings"
	"unicode"
)

// Words returns the words of a header in lower case: those of "readingDate (UTC)" are reading, date and utc. Digits are no words.
func Words(header string) []string {
	var spaced strings.Builder
	afterLower := false
	for _, r := range header {
		if !unicode.IsLetter(r) {
			r = ' '
		}
		if afterLower && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		afterLower = unicode.IsLower(r)
	}
	return strings.Fields(spaced.String())
}

// nameWords returns the words of a header, less those in brackets, which are a unit or a remark.
func nameWords(header string) []string {
	if i := strings.IndexAny(header, "(["); i > 0 {
		header = header[:i]
	}
	return Words(header)
}

// isOneOf reports whether a word is in a list of words between spaces.
func isOneOf(word, list string) bool {
	for listed := range strings.FieldsSeq(list) {
		if listed == word {
			return true
		}
	}
	return false
}

func hasOneOf(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return isOneOf(word, list) })
}

// MentionsTime reports whether a short header has a word for a time in it, as readingDate and created_at do.
func MentionsTime(header string) bool {
	const words = "time timestamp stamp date datetime epoch unix ts dt utc gmt at when day period created updated changed " +
		"yyyymmdd zeit zeitpunkt datum tijd heure horodatage fecha hora"
	return len(nameWords(header)) <= 4 && !MentionsZone(header) && hasOneOf(nameWords(header), words)
}

// MentionsZone reports whether a header, or the name of a detail, says that its value is a zone.
func MentionsZone(header string) bool {
	words := nameWords(header)
	joined := strings.Join(words, " ")
	return hasOneOf(words, "timezone tz zeitzone") || strings.Contains(joined, "time zone") || strings.Contains(joined, "utc offset")
}

// The parts of a time that can each have a column.
const (
	YearColumn        = "year"
	MonthColumn       = "month"
	DayColumn         = "day"
	DayOfYearColumn   = "day-of-year"
	HourColumn        = "hour"
	MinuteColumn      = "minute"
	SecondColumn      = "second"
	MillisecondColumn = "millisecond"
)

// NamesPart reports whether a header is a name for a part of a time. Some, such as mm, name more than one.
func NamesPart(header, part string) bool {
	words := slices.DeleteFunc(nameWords(header), func(word string) bool { return isOneOf(word, "utc gmt local lst") })
	var names string
	switch part {
	case YearColumn:
		names = "year yr yy yyyy jahr jaar année annee año ano anno"
	case MonthColumn:
		names = "month mon mo mm monat maand mois mes mese"
	case DayColumn:
		names = "day dy dd da date dayofmonth tag dag jour día dia giorno"
	case DayOfYearColumn:
		names = "doy dayofyear jday yday julianday"
	case HourColumn:
		names = "hour hr hh hhmm hhmmss hourofday hourminute hourending hrmn stunde uur heure hora ora"
	case MinuteColumn:
		names = "minute min mn mi mm minuut minuto"
	case SecondColumn:
		names = "second sec ss sekunde seconde segundo"
	case MillisecondColumn:
		names = "millisecond milliseconds millis msec ms"
	}
	isOther := func(word string) bool { return !isOneOf(word, names) }
	return isOneOf(strings.Join(words, ""), names) || (len(words) > 0 && !slices.ContainsFunc(words, isOther))
}

// Subject is what a header says that its column is about.
type Subject uint8

// The subjects.
const (
	// Unsaid is that of most headers.
	Unsaid Subject = iota
	// Reading is something observed, such as a status.
	Reading
	// Key is an id or a name, which may be that of a row.
	Key
	// Thing is what observes or is observed, such as a sensor.
	Thing
	// KeyOfThing is the id or the name of a Thing.
	KeyOfThing
)

// SubjectOf returns what a header says that its column is about.
func SubjectOf(header string) Subject {
	const (
		things = "sensor sensors device station stations stn entity host hostname server node logger probe tracker vehicle machine asset " +
			"channel room raum site standort place location building city country region symbol ticker"
		keys     = "id name code number no nr key"
		readings = "state status condition conditions weather summary description icon mode event activity message msg comment comments " +
			"note notes remark remarks flag flags quality qc error alarm direction dir"
	)
	words := nameWords(header)
	if len(words) == 0 {
		return Unsaid
	}
	last := words[len(words)-1]
	owner := words[max(0, len(words)-2)]
	switch {
	case isOneOf(last, "imei mmsi serial deviceid sensorid stationid"), isOneOf(last, keys) && isOneOf(owner, things):
		return KeyOfThing
	case isOneOf(Fold(header), things): // "Sensor 2" and temp_room hold readings
		return Thing
	case hasOneOf(words, readings):
		return Reading
	case (last == "id" || last == "name") && !hasOneOf(words, "row record"):
		return Key
	default:
		return Unsaid
	}
}

// OrderIn returns the order of dates that a header spells out, as in "Date (MM/DD/YYYY)", or "".
func OrderIn(header string) string {
	var order string
	for _, word := range Words(header) {
		switch word {
		case "d", "dd", "tt":
			order += "d"
		case "m", "mm":
			order += "m"
		case "yy", "yyyy", "jjjj", "aaaa":
			order += "y"
		}
	}
	for _, known := range orders {
		if strings.HasPrefix(order, known) {
			return known
		}
	}
	return ""
}
