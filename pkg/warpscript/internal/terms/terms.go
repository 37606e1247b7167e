// Package terms knows the words that people use for what functions do: how a text falls into words, and which of them mean the same.
package terms

import (
	"slices"
	"strings"
	"unicode"
)

// synonyms has a line for each meaning, with the words that other query languages and everyday English have for it.
// A word may be on several lines.
const synonyms = `
mean avg average
sum total
min minimum least lowest smallest
max maximum greatest highest largest biggest
sd std stddev stdev deviation
var variance stdvar
percentile quantile pct
count number
size length len
first oldest earliest
last newest latest
delta diff difference change
rate derivative deriv
add plus
sub subtract minus
mul multiply
div divide ratio
mod modulo remainder
pow power
abs absolute
eq equal
unique distinct uniq
sort order rank
delete remove erase
update write insert save
fetch read query select
regexp regex pattern
tick timestamp
label tag
class metric measurement
gts series timeseries
string str text
long int integer
double float
boolean bool
list array
map dictionary dict
lat latitude
lon lng longitude
elev elevation altitude
zone timezone tz
outlier anomaly
w week weekly
d day daily
h hour hourly hr
m minute min
s second sec
ms millisecond msec
us microsecond usec
ns nanosecond
month monthly
year yearly annual
`

// Split returns the runs of letters and digits in a text, in lower case.
func Split(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Synonyms returns the other words that mean the same as one in lower case, or as its singular.
func Synonyms(word string) []string {
	singular := word
	if len(word) > 2 { // ms is not the plural of m
		singular = strings.TrimSuffix(word, "s")
	}
	var others []string
	for line := range strings.Lines(synonyms) {
		alike := strings.Fields(line)
		if slices.Contains(alike, word) || slices.Contains(alike, singular) {
			others = append(others, slices.DeleteFunc(alike, func(other string) bool { return other == word })...)
		}
	}
	return others
}
