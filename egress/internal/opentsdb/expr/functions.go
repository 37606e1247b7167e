package expr

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weftdb/weft/egress/internal/opentsdb/plan"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

// function is one of /api/query/gexp's, given the results of each argument that is a series.
type function func(e Evaluation, arguments [][]*plan.Result) ([]*plan.Result, error)

// functionOf returns a function, and those of its arguments that are series.
func functionOf(name string, arguments []string) (f function, series []string, err error) {
	switch name {
	case "sumSeries", "sum":
		return joinSeries("+"), arguments, nil
	case "diffSeries", "difference":
		return joinSeries("-"), arguments, nil
	case "multiplySeries", "multiply":
		return joinSeries("*"), arguments, nil
	case "divideSeries", "divide":
		return joinSeries("/"), arguments, nil
	case "absolute":
		return mapValues(math.Abs, func(v int64) int64 { return max(v, -v) }), arguments, nil
	case "alias":
		if len(arguments) == 1 {
			return nil, nil, missingParameter(name)
		}
		return alias(strings.Join(arguments[1:], ",")), arguments[:1], nil
	case "scale":
		return withParameter(name, arguments, scale)
	case "movingAverage":
		return withParameter(name, arguments, movingAverage)
	case "timeShift", "shift":
		return withParameter(name, arguments, timeShift)
	case "highestMax":
		return withParameter(name, arguments, highest(compute.Max()))
	case "highestCurrent":
		return withParameter(name, arguments, highest(compute.Last()))
	default:
		return nil, nil, fault.Invalid.Errorf("Function %q has not been implemented", gts.Excerpt(name))
	}
}

// withParameter is functionOf for a function whose last argument is a parameter, which build may refuse.
func withParameter(name string, arguments []string, build func(parameter string) (function, bool)) (function, []string, error) {
	last := len(arguments) - 1
	if last == 0 {
		return nil, nil, missingParameter(name)
	}
	f, ok := build(strings.TrimSpace(arguments[last]))
	if !ok {
		return nil, nil, fault.Invalid.Errorf("Function %s cannot take the parameter %q: scale takes a number, the highest a count, "+
			"timeShift a time such as '5min', and movingAverage either", name, gts.Excerpt(arguments[last]))
	}
	return f, arguments[:last], nil
}

func missingParameter(name string) error {
	return fault.Invalid.Errorf("Function %s takes a series and then a parameter", name)
}

// eachResult makes a function of a change to one result, which adds no points.
func eachResult(change func(*plan.Result)) function {
	return func(e Evaluation, arguments [][]*plan.Result) ([]*plan.Result, error) {
		all := slices.Concat(arguments...)
		for i := 0; i < len(all) && e.Context.Err() == nil; i++ {
			change(all[i])
		}
		return all, e.Context.Err()
	}
}

// mapValues keeps longs as such if there is a function for them.
func mapValues(double func(float64) float64, long func(int64) int64) function {
	return eachResult(func(r *plan.Result) {
		var out gts.Points
		for i, t := range r.Points.Times {
			if r.Points.Shapes[i].Kind() == gts.KindLong && long != nil {
				compute.AppendLong(&out, t, long(int64(r.Points.Values[i])))
			} else {
				compute.AppendFloat(&out, t, double(compute.Float(&r.Points, i)))
			}
		}
		r.Points = out
	})
}

func scale(parameter string) (function, bool) {
	factor, err := strconv.ParseFloat(parameter, 64)
	if err != nil || math.IsNaN(factor) || math.IsInf(factor, 0) {
		return nil, false
	}
	var long func(int64) int64
	if factor == math.Trunc(factor) && math.Abs(factor) < 1<<63 {
		long = func(v int64) int64 { return v * int64(factor) }
	}
	return mapValues(func(v float64) float64 { return v * factor }, long), true
}

// alias renames results. In the name, @key stands for a tag's value.
func alias(name string) function {
	name = strings.Trim(strings.TrimSpace(name), "'")
	return eachResult(func(r *plan.Result) {
		var pairs []string
		for _, l := range slices.Backward(r.Tags) { // so that @hostname is tried before @host
			pairs = append(pairs, "@"+l.Key, l.Value)
		}
		r.Metric = strings.NewReplacer(pairs...).Replace(name)
		r.Tags = nil
		r.AggregateTags = nil
	})
}

var spelledInterval = regexp.MustCompile(`^'(\d+)(?:(ms)|(s)(?:ec)?|(m)(?:in)?|(h)(?:r|our)?|(d)(?:ay)?|(w)(?:eek)?)s?'$`)

func parseSpelledInterval(text string) (int64, bool) {
	m := spelledInterval.FindStringSubmatch(text)
	if m == nil {
		return 0, false
	}
	i, err := opentsdb.ParseInterval(strings.Join(m[1:], ""))
	return i.Length, err == nil
}

func timeShift(parameter string) (function, bool) {
	shift, ok := parseSpelledInterval(parameter)
	return eachResult(func(r *plan.Result) {
		for i := range r.Points.Times {
			r.Points.Times[i], _ = gts.AddTime(r.Points.Times[i], shift)
		}
	}), ok
}

// movingAverage averages the last n points, or those of the last stretch of time. Until the window is full it gives 0.
func movingAverage(parameter string) (function, bool) {
	length, timed := parseSpelledInterval(parameter)
	count, err := strconv.Atoi(parameter)
	return eachResult(func(r *plan.Result) {
		times := r.Points.Times
		from := 0
		r.Points = compute.Slide(&r.Points, compute.Mean(), func(i int) int {
			if !timed {
				return i + 1 - count
			}
			for times[from] <= times[i]-length {
				from++
			}
			if from == 0 { // the window reaches back past the first point
				return -1
			}
			return from
		}, 0)
	}), timed || (err == nil && count > 0)
}

// highest keeps the results whose points reduce to the most, the highest first.
func highest(by compute.Reducer) func(string) (function, bool) {
	return func(parameter string) (function, bool) {
		n, err := strconv.Atoi(parameter)
		return func(_ Evaluation, arguments [][]*plan.Result) ([]*plan.Result, error) {
			all := slices.Concat(arguments...)
			scores := map[*plan.Result]float64{}
			all = slices.DeleteFunc(all, func(r *plan.Result) bool { return r.Points.Len() == 0 })
			for _, r := range all {
				scores[r] = compute.Reduce(&r.Points, by)
			}
			slices.SortStableFunc(all, func(a, b *plan.Result) int { return cmp.Compare(scores[b], scores[a]) })
			return all[:min(n, len(all))], nil
		}, err == nil && n > 0
	}
}

// joinSeries puts a sign between its arguments, of which one that has no value counts as 0.
func joinSeries(sign string) function {
	_, apply := operator(sign)
	return func(e Evaluation, arguments [][]*plan.Result) ([]*plan.Result, error) {
		operands := make([]operand, len(arguments))
		for i, results := range arguments {
			operands[i].results = results
		}
		return e.combine(operands, join{}, func(values []float64) float64 {
			result := values[0]
			for _, v := range values[1:] {
				result = apply(result, v)
			}
			return result
		})
	}
}
