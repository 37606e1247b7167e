package frameworks

import (
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/agg"
)

func operators() (all []ws.Function) {
	const gapsLeftOut, order = " Series without a value at the tick are left out.", " A gap gives false."
	add, multiply, plain := agg.Placeless(agg.Add), agg.Placeless(agg.Multiply), agg.Placeless
	for _, op := range []struct {
		name, help         string
		run                agg.Func
		left, right, gives string
	}{
		{"add", "Adds the values, or joins them if the first is text, at the ticks that all the series have.", agg.Complete(add), "6 2 5", "3 2", "9,4"},
		{"add.ignore-nulls", "Is op.add at every tick." + gapsLeftOut, add, "6 2 5", "3 2", "9,4,5"},
		{"mul", "Multiplies the values, which must not be text, at the ticks that all the series have.", agg.Complete(multiply), "6 2 5", "3 2", "18,4"},
		{"mul.ignore-nulls", "Is op.mul at every tick." + gapsLeftOut, multiply, "6 2 5", "3 2", "18,4,5"},
		{"sub", "Takes the second series from the first, in groups of just two.", plain(agg.Subtract), "6 2", "3 2", "3,0"},
		{"div", "Divides the first series by the second, in groups of just two, and gives doubles.", plain(agg.Divide), "6 2", "3 4", "2.0,0.5"},
		{"eq", "Says whether the values are all equal." + order, plain(agg.Same), "6 2", "3 2", "false,true"},
		{"ne", "Says whether the values all differ from one another." + order, plain(agg.Distinct), "6 2", "3 2", "true,false"},
		{"gt", "Says whether each value is greater than the next." + order, plain(agg.Ordered(agg.Greater)), "6 2", "3 2", "true,false"},
		{"ge", "Says whether each value is at least the next." + order, plain(agg.Ordered(agg.Greater | agg.Equal)), "1 2", "3 2", "false,true"},
		{"lt", "Says whether each value is less than the next." + order, plain(agg.Ordered(agg.Less)), "1 2", "3 2", "true,false"},
		{"le", "Says whether each value is at most the next." + order, plain(agg.Ordered(agg.Less | agg.Equal)), "6 2", "3 2", "false,true"},
		{"and", "Says whether no value is false. A gap before the first false one gives nothing.", plain(agg.Decide(false, true)), "T T T", "T F", "true,false"},
		{"and.ignore-nulls", "Is op.and at every tick." + gapsLeftOut, plain(agg.Decide(false, false)), "T T T", "T F", "true,false,true"},
		{"or", "Says whether some value is true. A gap before the first true one gives nothing.", plain(agg.Decide(true, true)), "F F F", "T F", "true,false"},
		{"or.ignore-nulls", "Is op.or at every tick." + gapsLeftOut, plain(agg.Decide(true, false)), "F F F", "T F", "true,false,false"},
		{"mask", "Keeps the points of the second series at which the first is true.", agg.Mask(true), "T F", "4 1 7", "4"},
		{"negmask", "Keeps the points of the second series at which the first is not true, or has no value.", agg.Mask(false), "T F", "4 1 7", "1,7"},
	} {
		all = append(all, pushing(ws.Function{
			Name: "op." + op.name, Signature: "→ AGGREGATOR", Help: op.help, Gives: "[[" + op.gives + "]]",
			Example: "[ [ " + seriesOf(op.left) + " ] [ " + seriesOf(op.right) + " ] [] op." + op.name + " ] APPLY 0 GET VALUES",
		}, func(*ws.Stack) *aggregator { return &aggregator{roles: operator, run: op.run} }))
	}
	return all
}
