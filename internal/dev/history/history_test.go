package history

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/gts"
)

func TestEachViolationIsSeen(t *testing.T) {
	write := func(h *History) *Op { return h.Invoke("s", Op{Times: []int64{1}}) }
	remove := func(h *History) *Op { return h.Invoke("s", Op{Span: gts.AllTime()}) }
	done := func(h *History, op *Op) *Op { h.Acknowledge(op); return op }
	for name, c := range map[string]struct {
		want string
		read func(*History) (shown *Op)
	}{
		"the last write":          {"", func(h *History) *Op { done(h, write(h)); return done(h, write(h)) }},
		"a write without answer":  {"", func(h *History) *Op { first := write(h); done(h, remove(h)); return first }},
		"a delete without answer": {"", func(h *History) *Op { remove(h); done(h, write(h)); return nil }},
		"either of two at once":   {"", func(h *History) *Op { first := write(h); done(h, write(h)); return done(h, first) }},
		"lost":                    {Lost, func(h *History) *Op { done(h, remove(h)); done(h, write(h)); return nil }},
		"lost after a crash":      {Lost, func(h *History) *Op { remove(h); h.Settle(); done(h, write(h)); return nil }},
		"overwritten":             {Stale, func(h *History) *Op { first := done(h, write(h)); done(h, write(h)); return first }},
		"deleted":                 {CameBack, func(h *History) *Op { first := done(h, write(h)); done(h, remove(h)); return first }},
		"invented":                {Invented, func(*History) *Op { return &Op{Value: 99} }},
	} {
		var h History
		points := map[int64]int64{}
		if shown := c.read(&h); shown != nil {
			points[1] = shown.Value
		}
		if h.Check("s", h.Now(), points); c.want == "" {
			require.Empty(t, h.Violations(), name)
		} else {
			require.Len(t, h.Violations(), 1, name)
			require.Contains(t, h.Violations()[0], c.want, name)
		}
	}
}
