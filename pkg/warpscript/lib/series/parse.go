package series

import (
	"slices"
	"strings"
	"time"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

func parsers() []ws.Function {
	return []ws.Function{
		{Name: "PARSE", Signature: "lines:STRING → LIST", Help: "Reads lines in the format of /update. Each run of lines of one series gives a series.",
			Example: "'1// a{k=v} 5%0A=2// 7' PARSE", Gives: `[[{"c":"a","l":{"k":"v"},"a":{},"v":[[1,5],[2,7]]}]]`, Run: parse},
		{Name: "SMARTPARSE", Scratch: 4, Signature: "GTS|LIST|STRING pattern:STRING → LIST",
			Help: "Makes series of what a pattern's named groups find in a series' values, or in a text. VLx, VDx, VBx and VSx give a long, a double, a boolean or a string " +
				"to the class x; Lx is a label; Ts, Tms, Tus and Tns are the tick in that unit; lat, lon and elev are the place.",
			Example: "'a=5' '(?<Lk>.)=(?<VLn>.)' SMARTPARSE", Gives: `[[{"c":"n","l":{"k":"a"},"a":{},"v":[[0,5]]}]]`, Run: smartParse},
		{Name: "PARSEVALUE", Scratch: 3, Signature: "STRING → value", Help: "Reads a value in the format of /update.",
			Example: "'2.5' PARSEVALUE 'T' PARSEVALUE", Gives: "[true,2.5]", Run: func(s *ws.Stack) {
				var line gts.Line
				if err := new(gts.Parser).Parse([]byte("=0// "+strings.TrimSpace(s.Text("a value"))), &line); err != nil {
					s.Failf("cannot read the value: %v", err.Cause)
				}
				refuseHistogram(s, line.Value)
				s.Push(storedValue(&line.Point))
			}},
	}
}

func refuseHistogram(s *ws.Stack, v gts.Value) {
	if v.Kind == gts.KindHistogram {
		s.Failf("cannot read a native histogram, for which scripts have no type")
	}
}

func parse(s *ws.Stack) {
	text := s.Text("lines")
	lines, parser := gts.NewLines(strings.NewReader(text), int64(len(text))), gts.Parser{Now: func() int64 { return time.Now().UnixMicro() }}
	var (
		all  []any
		g    *ws.Series
		line gts.Line
	)
	check := func(err error) {
		if err != nil {
			s.Failf("cannot read line %d: %v", lines.Number(), err)
		}
	}
	for lines.Next() {
		s.Alloc(1, ws.PointBytes)
		if err := parser.Parse(lines.Text(), &line); err != nil {
			check(err)
		}
		if line.Series != nil {
			name, err := gts.ParseSeries(line.Series, "", nil)
			check(err)
			if g == nil || g.Class != name.Class || !slices.Equal(g.Labels, name.Labels) {
				s.Alloc(1, 256)
				g = &ws.Series{Metadata: ws.Metadata{Class: name.Class, Labels: name.Labels}}
				all = append(all, g)
			}
			if line.Attributes != nil {
				g.Attributes, err = new(gts.Series).ParseAttributes(line.Attributes)
				check(err)
			}
		} else if g == nil {
			s.Failf("finds no series for line %d to go on with", lines.Number())
		}
		refuseHistogram(s, line.Value)
		g.Append(ws.PointOf(&line.Point))
	}
	s.Must(lines.Err())
	s.Push(ws.NewList(all...))
}
