package frameworks

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/agg"
)

// mapperRow declares a mapper.
type mapperRow struct {
	name, parameters, help string
	// The example maps a series, by default of 4 1 7, over a window, by default of one point. It shows the values, unless told what.
	args, series, window, show, gives string
	// roles is those beside mapper.
	roles role
	build func(s *ws.Stack) agg.Func
}

func mappersOf(rows ...mapperRow) (all []ws.Function) {
	for _, row := range rows {
		name := "mapper." + row.name
		all = append(all, pushing(ws.Function{
			Name: name, Signature: words(row.parameters, "→ AGGREGATOR"), Help: row.help, Gives: "[[" + row.gives + "]]",
			Example: words("[", cmp.Or(row.series, seriesOf("4 1 7")), row.args, name, cmp.Or(row.window, "0 0 0"), "] MAP 0 GET", cmp.Or(row.show, "VALUES")),
		}, func(s *ws.Stack) *aggregator {
			before := s.Allocated()
			run := row.build(s)
			return &aggregator{recipe: recipe{bytes: s.Allocated() - before}, roles: mapper | row.roles, run: run}
		}))
	}
	return all
}

func fixed(f agg.Func) func(*ws.Stack) agg.Func { return func(*ws.Stack) agg.Func { return f } }

// only returns the point of a window that must have just one.
func only(w *agg.Window) int {
	if w.Size() > 1 {
		w.Stack.Failf("is given a mapper of single values, and the window at tick %d has %d; pre and post must be 0, and no tick may repeat", w.Tick, w.Size())
	}
	return w.From
}

// onPoint returns a mapper for windows of one point, which f sees at the window's tick.
func onPoint(f func(p ws.Point) ws.Point) agg.Func {
	return func(w *agg.Window) ws.Point { return f(w.Placed(only(w), w.Tick, w.Value(w.From))) }
}

func onValue(f func(s *ws.Stack, v ws.Scalar) ws.Scalar) agg.Func {
	return func(w *agg.Window) ws.Point { return w.Placed(w.From, w.Tick, f(w.Stack, w.Value(only(w)))) }
}

func onDouble(f func(float64) float64) agg.Func {
	return onValue(func(s *ws.Stack, v ws.Scalar) ws.Scalar { return ws.DoubleScalar(f(agg.Number(s, v).Float())) })
}

// withDouble builds a mapper of each value and a constant, as doubles.
func withDouble(f func(v, constant float64) float64) func(*ws.Stack) agg.Func {
	return func(s *ws.Stack) agg.Func {
		constant := s.Double("a constant")
		return onDouble(func(v float64) float64 { return f(v, constant) })
	}
}

// withNumber builds a mapper of each value and a constant: as longs if both are.
func withNumber(longs func(s *ws.Stack, v, constant int64) int64, doubles func(v, constant float64) float64) func(*ws.Stack) agg.Func {
	return func(s *ws.Stack) agg.Func {
		given := s.Pop()
		constant, _ := ws.ScalarOf(given)
		s.AsDouble(given, "a constant")
		return onValue(func(s *ws.Stack, v ws.Scalar) ws.Scalar {
			if agg.Number(s, v).Kind == ws.Long && constant.Kind == ws.Long {
				return ws.LongScalar(longs(s, v.Int(), constant.Int()))
			}
			return ws.DoubleScalar(doubles(v.Float(), constant.Float()))
		})
	}
}

func sigmoid(v float64) float64 { return 1 / (1 + math.Exp(-v)) }

// pow is Java's, for which 1 to the power of NaN or an infinity is NaN.
func pow(base, exponent float64) float64 {
	if math.Abs(base) == 1 && (math.IsNaN(exponent) || math.IsInf(exponent, 0)) {
		return math.NaN()
	}
	return math.Pow(base, exponent)
}

func valueMappers() []ws.Function {
	const constant, typed = "constant:NUMBER", " The result is a long if both are."
	halves := seriesOf("-1.5 2.5")
	conversion := func(name string, kind ws.Kind, help, values, gives string) mapperRow {
		return mapperRow{name: name, help: help, series: seriesOf(values), gives: gives, build: fixed(onValue(func(_ *ws.Stack, v ws.Scalar) ws.Scalar { return convert(v, kind) }))}
	}
	return mappersOf(
		mapperRow{name: "add", parameters: constant, help: "Adds a constant to each value." + typed, args: "2", gives: "6,3,9",
			build: withNumber(func(_ *ws.Stack, v, c int64) int64 { return v + c }, func(v, c float64) float64 { return v + c })},
		mapperRow{name: "mul", parameters: constant, help: "Multiplies each value by a constant." + typed, args: "0.5", gives: "2.0,0.5,3.5",
			build: withNumber(func(_ *ws.Stack, v, c int64) int64 { return v * c }, func(v, c float64) float64 { return v * c })},
		mapperRow{name: "mod", parameters: constant, help: "Gives the remainder of each value by a constant.", args: "4", gives: "0,1,3", build: withNumber(remainder, math.Mod)},
		mapperRow{name: "min.x", parameters: constant, help: "Gives the lesser of each value and a constant.", args: "5", gives: "4,1,5",
			build: withNumber(func(_ *ws.Stack, v, c int64) int64 { return min(v, c) }, func(v, c float64) float64 { return min(v, c) })},
		mapperRow{name: "max.x", parameters: constant, help: "Gives the greater of each value and a constant.", args: "5", gives: "5,5,7",
			build: withNumber(func(_ *ws.Stack, v, c int64) int64 { return max(v, c) }, func(v, c float64) float64 { return max(v, c) })},
		mapperRow{name: "pow", parameters: "exponent:NUMBER", help: "Raises each value to a power.", args: "2", gives: "16.0,1.0,49.0", build: withDouble(pow)},
		mapperRow{name: "exp", parameters: "base:NUMBER", help: "Raises a base to the power of each value.", args: "2", gives: "16.0,2.0,128.0",
			build: withDouble(func(v, base float64) float64 { return pow(base, v) })},
		mapperRow{name: "log", parameters: "base:NUMBER", help: "Gives the logarithm of each value.", args: "2", series: seriesOf("4 1"), gives: "2.0,0.0",
			build: withDouble(func(v, base float64) float64 { return math.Log(v) / math.Log(base) })},
		mapperRow{name: "sqrt", help: "Gives the square root of each value.", series: seriesOf("4 9"), gives: "2.0,3.0", build: fixed(onDouble(func(v float64) float64 { return pow(v, 0.5) }))},
		mapperRow{name: "ceil", help: "Rounds each value up, to a double.", series: halves, gives: "-1.0,3.0", build: fixed(onDouble(math.Ceil))},
		mapperRow{name: "floor", help: "Rounds each value down, to a double.", series: halves, gives: "-2.0,2.0", build: fixed(onDouble(math.Floor))},
		mapperRow{name: "round", help: "Rounds each value to the nearest long, halves upward, and drops NaN and what is out of range.", series: halves, gives: "-1,3", build: fixed(onValue(round))},
		mapperRow{name: "abs", help: "Gives the absolute value of each value.", series: halves, gives: "1.5,2.5", build: fixed(onValue(abs))},
		mapperRow{name: "tanh", help: "Gives the hyperbolic tangent of each value.", series: seriesOf("0 100"), gives: "0.0,1.0", build: fixed(onDouble(math.Tanh))},
		mapperRow{name: "sigmoid", help: "Gives 1/(1+exp(-v)) of each value.", series: seriesOf("0 100"), gives: "0.5,1.0", build: fixed(onDouble(sigmoid))},
		mapperRow{name: "npdf", parameters: "mean:NUMBER deviation:NUMBER", help: "Gives the density of a normal distribution at each value.",
			args: "4 1", series: seriesOf("4"), gives: "0.3989422804", build: density},
		mapperRow{name: "finite", help: "Drops NaN and the infinities.", series: seriesOf("1.5 NaN"), gives: "1.5", build: fixed(onValue(finite))},
		mapperRow{name: "replace", parameters: "value:NUMBER|BOOLEAN|STRING", help: "Gives a constant for each window that has points.", args: "0", gives: "0,0,0", build: replace},
		mapperRow{name: "tick", help: "Gives the tick of each point.", gives: "1,2,3", build: fixed(onTick(ws.LongScalar))},
		conversion("tolong", ws.Long, "Converts each value to a long, and drops text that is none, NaN and what is out of range.", "'12' '1.5'", "12"),
		conversion("todouble", ws.Double, "Converts each value to a double, and drops text that is none.", "'12' 'x'", "12.0"),
		conversion("toboolean", ws.Boolean, "Converts each value to a boolean, which is false for 0 and for empty text.", "0 3", "false,true"),
		conversion("tostring", ws.String, "Converts each value to text.", "T F", `"true","false"`),
	)
}

func onTick(f func(tick int64) ws.Scalar) agg.Func {
	return func(w *agg.Window) ws.Point { return w.Placed(only(w), w.Tick, f(w.Tick)) }
}

func remainder(s *ws.Stack, v, divisor int64) int64 {
	if divisor == 0 {
		s.Failf("divides by zero")
	}
	return v % divisor
}

func round(s *ws.Stack, v ws.Scalar) ws.Scalar {
	if agg.Number(s, v).Kind == ws.Long {
		return v
	}
	if v.As(ws.Long).Kind == ws.Undefined {
		return ws.Scalar{}
	}
	return ws.LongScalar(agg.Round(v.Float()))
}

func abs(s *ws.Stack, v ws.Scalar) ws.Scalar {
	if agg.Number(s, v).Kind == ws.Long {
		return ws.LongScalar(max(v.Int(), -v.Int()))
	}
	return ws.DoubleScalar(math.Abs(v.Float()))
}

func finite(_ *ws.Stack, v ws.Scalar) ws.Scalar {
	if v.Kind == ws.Double && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)) {
		return ws.Scalar{}
	}
	return v
}

func density(s *ws.Stack) agg.Func {
	deviation, mean := s.Double("a standard deviation"), s.Double("a mean")
	if deviation <= 0 {
		s.Expect("a standard deviation above 0", deviation)
	}
	return onDouble(func(v float64) float64 {
		z := (v - mean) / deviation
		return math.Exp(-z*z/2) / (deviation * math.Sqrt(2*math.Pi))
	})
}

// popConstant pops a value that a point can have.
func popConstant(s *ws.Stack) ws.Scalar {
	v := s.Pop()
	if _, isBytes := v.([]byte); v == nil || isBytes {
		s.Expect("a number, a boolean or a string", v)
	}
	return scalarOf(s, v)
}

func replace(s *ws.Stack) agg.Func {
	value := popConstant(s)
	return func(w *agg.Window) ws.Point { return w.Placed(w.From, w.Tick, value) }
}

// convert is Scalar.As, but takes only the text of a long for one, and spells booleans out.
func convert(v ws.Scalar, kind ws.Kind) ws.Scalar {
	switch {
	case kind == ws.String:
		return ws.TextScalar(agg.Text(v))
	case v.Kind != ws.String || kind == ws.Boolean:
		return v.As(kind)
	case kind == ws.Long:
		if long, err := strconv.ParseInt(v.Text, 10, 64); err == nil {
			return ws.LongScalar(long)
		}
	default:
		if double, ok := gts.ParseDouble([]byte(strings.TrimFunc(v.Text, func(r rune) bool { return r <= ' ' }))); ok {
			return ws.DoubleScalar(double)
		}
	}
	return ws.Scalar{}
}
