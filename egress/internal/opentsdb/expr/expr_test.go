package expr

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/egress/internal/opentsdb/plan"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

func TestFormulas(t *testing.T) {
	for text, want := range map[string]float64{
		"a - b - 1": 4, "a + b * 2": 11, "-a % b": -1, "a / (b - 2)": 0,
		"a >= 7 && !(b == 3)": 1, "a < b ? 1 : b > 1 ? 2e1 : 3": 20, "a*.5--b": 5.5,
	} {
		f, err := parseFormula(text)
		require.NoError(t, err)
		require.InDelta(t, want, f.term([]float64{7, 2}), 0, text)
	}
	for _, text := range []string{"", "1 + 2", "a b", "(a", "a ? b", "a.b()", "a ^ 2", strings.Repeat("(", 5000) + "a"} {
		_, err := parseFormula(text)
		require.ErrorIs(t, err, fault.Invalid, text)
	}
}

func FuzzQuery(f *testing.F) {
	f.Add("start=1h-ago&timezone=Asia/Tokyo&m=sum:7hc-avg-zero:rate{counter,,5}:m{a=b*}{c=regexp(d{1,2})}&exp=alias(scale(sum:m{a=b},2),x)")
	f.Add(`{"start":1,"queries":[{"metric":"m","aggregator":"p99","downsample":"3nc-max","tags":{"a":"b|c"},"rateOptions":{}}]}`)
	f.Add(`{"time":{"start":1,"aggregator":"sum"},"metrics":[{"id":"a","metric":"m"}],"expressions":[{"id":"e","expr":"a>1?a:-a"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var x Exp
		values, _ := url.ParseQuery(text)
		q, err := opentsdb.QueryOf(values)
		if err == nil && values.Has("exp") {
			_, err = ParseCall(q, values.Get("exp"))
		} else if strings.Contains(text, "metrics") {
			if err = opentsdb.Decode(strings.NewReader(text), &x); err == nil {
				q, err = x.Query()
			}
		} else if strings.HasPrefix(text, "{") {
			q = new(opentsdb.Query)
			err = opentsdb.Decode(strings.NewReader(text), q)
		}
		var plans []*plan.Plan
		if err == nil {
			plans, err = plan.All(q, time.Unix(1_700_000_000, 0))
		}
		if err != nil {
			require.ErrorAs(t, err, new(fault.Kind))
		}
		for _, p := range plans {
			require.True(t, p.Compute.Window.Covers(p.Compute.Range) && p.Compute.Window != gts.AllTime(), p.Compute.Window)
		}
	})
}
