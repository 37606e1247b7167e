package frameworks

import (
	"cmp"
	"math"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/agg"
)

// gaps is what an aggregator does at a tick where some series of a group has no value.
type gaps uint8

const (
	skipped gaps = iota
	voided
	refused
	counted
)

// summary is an aggregator that goes by several names, such as mapper.sum, bucketizer.sum and reducer.sum.nonnull.
type summary struct {
	name string
	// forms has a word for each name: m, b or r for the framework, then any suffix, which decides about gaps.
	forms string
	// help goes on from "Gives".
	help string
	gaps gaps
	// strict is what the suffixes that forbid gaps do, if not voided.
	strict gaps
	// Either run is set, or build, which pops parameters.
	run        agg.Func
	build      func(s *ws.Stack, g gaps) agg.Func
	parameters string
	plain      agg.Plain
	timed      agg.Timed
	widens     bool
	// The example is of args and values, or 4 1 7, and gives one value.
	args, values, gives string
}

func summaries() []summary {
	const forbid, exclude = " m.forbid-nulls b.forbid-nulls r.forbid-nulls", " m.exclude-nulls b.exclude-nulls r.exclude-nulls"
	variance := func(name, forms, help, gives string, root bool) summary {
		return summary{
			name: name, forms: "m b r r.forbid-nulls" + forms, parameters: "bessel:BOOLEAN", args: "true", gives: gives,
			help: "the " + help + " of a population, or if bessel is true of a sample",
			build: func(s *ws.Stack, _ gaps) agg.Func {
				return agg.Variance(s.Bool("whether to correct as Bessel does"), root)
			},
		}
	}
	join := func(name, forms, help, gives string, g gaps) summary {
		return summary{
			name: name, forms: forms, help: help, gaps: g, parameters: "separator:STRING", args: "'-'", values: "'a' 'b/c'", gives: gives,
			build: func(s *ws.Stack, _ gaps) agg.Func { return agg.Join(s.Text("a separator"), name != "join") },
		}
	}
	arg := func(name, which, gives string, wanted agg.Relation) summary {
		return summary{
			name: name, forms: "r", parameters: "label:STRING most:LONG", args: "'id' 0", gives: gives,
			help: "a label of the series with the " + which + " value, URL-encoded. Ties are joined by commas: all of them if most is 0",
			build: func(s *ws.Stack, _ gaps) agg.Func {
				most := s.Long("how many labels to list")
				return agg.ArgExtreme(wanted, s.Text("the name of a label"), most)
			},
		}
	}
	return []summary{
		{name: "sum", forms: "m b r r.nonnull" + forbid, help: "the sum", run: agg.Sum, plain: agg.PlainSum, widens: true, gives: "12"},
		{name: "mean", forms: "m b r" + exclude, help: "the mean, as a double, at the mean place", gaps: voided, run: agg.Mean, plain: agg.PlainMean, widens: true, gives: "4.0"},
		{name: "min", forms: "m b r r.nonnull" + forbid, help: "the point with the least value", run: agg.Extreme(agg.Less), plain: agg.PlainExtreme(agg.Less), gives: "1"},
		{name: "max", forms: "m b r r.nonnull" + forbid, help: "the point with the greatest value", run: agg.Extreme(agg.Greater), plain: agg.PlainExtreme(agg.Greater), gives: "7"},
		{name: "first", forms: "m b", help: "the oldest point", gaps: voided, run: agg.First, plain: agg.PlainFirst, gives: "4"},
		{name: "last", forms: "m b", help: "the newest point", run: agg.Last, timed: agg.TimedLast, gives: "7"},
		{name: "and", forms: "m b r r.exclude-nulls", help: "whether all the values are true", gaps: voided, run: agg.Logic(false), values: "T F", gives: "false"},
		{name: "or", forms: "m b r r.exclude-nulls", help: "whether some value is true", gaps: voided, run: agg.Logic(true), values: "T F", gives: "true"},
		{
			name: "count", forms: "m b r m.include-nulls b.include-nulls r.include-nulls m.nonnull b.nonnull r.nonnull" + exclude, help: "the number of values", gaps: counted,
			build: func(_ *ws.Stack, g gaps) agg.Func { return agg.Count(g == counted) }, plain: agg.PlainCount, gives: "3",
		},
		{name: "median", forms: "m b r r.forbid-nulls", help: "the median, as a double", strict: refused, run: agg.Median, gives: "4.0"},
		{name: "mad", forms: "m b r", help: "the median distance from the median, truncated for longs", run: agg.MAD, gives: "3"},
		{
			name: "percentile", forms: "m b r r.forbid-nulls", strict: refused, build: percentile, parameters: "percent:NUMBER definition:STRING", args: "75 'type7'", gives: "5.5",
			help: "a percentile, by Hyndman and Fan's definition 'type1' (the nearest rank, if none is given) to 'type9'",
		},
		{name: "rms", forms: "m b r r.exclude-nulls", help: "the root of the mean square, truncated for longs", gaps: voided, run: agg.RMS, values: "1.0 7.0", gives: "5.0"},
		{
			name: "mean.circular", forms: "m b r" + exclude, help: "the mean of values that come round after a period, such as angles", gaps: voided,
			build: circularMean, parameters: "period:NUMBER", args: "360", values: "350 30", gives: "10.0",
		},
		variance("var", " m.forbid-nulls", "variance", "9.0", false), variance("var.welford", "", "variance", "9.0", false),
		variance("sd", " m.forbid-nulls", "standard deviation", "3.0", true), variance("sd.welford", "", "standard deviation", "3.0", true),
		join("join", "m b r r.nonnull"+forbid, "the values as one text", `"a-b/c"`, skipped),
		join("join.urlencoded", "r", "the values as one text, each URL-encoded", `"a-b%2Fc"`, voided),
		arg("argmin", "least", `"b"`, agg.Less), arg("argmax", "greatest", `"c"`, agg.Greater),
		{name: "product", forms: "m r", help: "the product", run: agg.Product, gives: "28"},
		{name: "shannonentropy.0", forms: "r", help: "Shannon's entropy of counts, from 0 to 1, and 0 for a single count", run: agg.Entropy(0), values: "5 5", gives: "1.0"},
		{name: "shannonentropy.1", forms: "r", help: "Shannon's entropy of counts, from 0 to 1, and 1 for a single count", run: agg.Entropy(1), values: "5", gives: "1.0"},
		{name: "delta", forms: "m", help: "the last value minus the first", run: agg.Delta, timed: agg.TimedDelta, gives: "3"},
		{name: "rate", forms: "m", help: "the change from the first value to the last, for each second", run: agg.Rate, timed: agg.TimedRate, gives: "1500000.0"},
	}
}

func circularMean(s *ws.Stack, _ gaps) agg.Func {
	period := s.Double("a period")
	if !(period > 0) || math.IsInf(period, 0) {
		s.Expect("a finite period above 0", period)
	}
	return agg.CircularMean(period)
}

func percentile(s *ws.Stack, _ gaps) agg.Func {
	name := ws.Optional(s, "type1")
	digit, named := strings.CutPrefix(strings.ToLower(name), "type")
	if !named || len(digit) != 1 || digit < "1" || digit > "9" {
		s.Expect("a definition from 'type1' to 'type9'", name)
	}
	percent := s.Double("a percentage")
	if !(percent >= 0 && percent <= 100) {
		s.Expect("a percentage from 0 to 100", percent)
	}
	return agg.Percentile(percent/100, int(digit[0]-'0'))
}

func summaryFunctions() (all []ws.Function) {
	for _, row := range summaries() {
		for form := range strings.FieldsSeq(row.forms) {
			all = append(all, row.function(form[0], form[1:]))
		}
	}
	return all
}

// gapsOf returns what the name with a suffix does about gaps.
func (row *summary) gapsOf(suffix string) gaps {
	switch {
	case suffix == ".exclude-nulls", suffix == ".nonnull" && row.gaps == counted:
		return skipped
	case suffix == ".forbid-nulls", suffix == ".nonnull":
		return cmp.Or(row.strict, voided)
	}
	return row.gaps
}

func (row *summary) function(framework byte, suffix string) ws.Function {
	g, values := row.gapsOf(suffix), cmp.Or(row.values, "4 1 7")
	f := ws.Function{Signature: words(row.parameters, "→ AGGREGATOR"), Gives: "[[" + row.gives + "]]", Unlisted: framework != 'r' && suffix != ""}
	switch framework {
	case 'm':
		f.Name, f.Help = "mapper."+row.name+suffix, "Gives, for each window, "+row.help+"."
		f.Example = words("[", seriesOf(values), row.args, f.Name, "2 0 -1 ] MAP")
	case 'b':
		f.Name, f.Help = bucketizerPrefix+row.name+suffix, "Gives, for each bucket, "+row.help+"."
		f.Rehearsable = true
		f.Example = words("[", seriesOf(values), row.args, f.Name, "3 3 1 ] BUCKETIZE")
	default:
		f.Name, f.Help = "reducer."+row.name+suffix, "Gives, for each tick, "+row.help+". "+[...]string{
			skipped: "Series without a value there are left out.", voided: "A tick that some series lacks gives nothing.",
			refused: "A tick that some series lacks is an error.", counted: "Series without a value there count too.",
		}[g]
		for i, v := range strings.Fields(values) {
			if f.Example += seriesOf(v) + " "; strings.HasPrefix(row.name, "arg") {
				f.Example += "{ 'id' '" + string(rune('a'+i)) + "' } RELABEL "
			}
		}
		f.Example = words("[ [", f.Example, "] []", row.args, f.Name, "] REDUCE")
	}
	f.Example += " 0 GET VALUES"
	return pushing(f, func(s *ws.Stack) *aggregator { return row.aggregator(s, g) })
}

func (row *summary) aggregator(s *ws.Stack, g gaps) *aggregator {
	a := &aggregator{roles: mapper | bucketizer | reducer, run: row.run, plain: row.plain, timed: row.timed, widens: row.widens}
	if row.name == "product" {
		a.roles = mapper | reducer
	}
	if row.build != nil {
		a.run = row.build(s, g)
	}
	switch run := a.run; g {
	case voided:
		a.run = agg.Complete(run)
	case refused:
		a.run = func(w *agg.Window) ws.Point {
			if w.Gaps() > 0 {
				w.Stack.Failf("finds a series without a value at tick %d, which its reducer forbids", w.Tick)
			}
			return run(w)
		}
	}
	return a
}

func retiredMappers() []ws.Function {
	retired := func(name, instead string) ws.Function {
		return ws.Function{
			Name: name, Signature: "→", Help: "Is no longer in WarpScript, and fails. " + instead + ".", Example: name, Fails: "has been removed",
			Run: func(s *ws.Stack) { s.Failf("has been removed. %s", instead) },
		}
	}
	return []ws.Function{
		retired("mapper.abscissa", "Use mapper.hdist for the distance along a track"),
		retired("mapper.distinct", "Use a macro with VALUES and UNIQUE as the mapper"),
	}
}
