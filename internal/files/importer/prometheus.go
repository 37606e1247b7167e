package importer

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/gts"
)

// isPrometheusDump reports whether text starts as the output of promtool tsdb dump does, which JSON does not.
func isPrometheusDump(start []byte) bool {
	line, _, _ := bytes.Cut(start, []byte("\n"))
	const name = prom.NameLabel + `="`
	return bytes.HasPrefix(line, []byte("{"+name)) || bytes.HasPrefix(line, []byte("{")) && bytes.Contains(line, []byte(`", `+name))
}

// dumpLines is the state of reading the lines of promtool tsdb dump, such as {__name__="up", job="a"} 1 1767225600000.
type dumpLines struct {
	*pass
	parser parser.Parser
	names  cache[*Series]
	point  gts.Point
}

func (p *pass) readPrometheus() error {
	d := &dumpLines{pass: p, parser: parser.NewParser(parser.Options{})}
	return p.eachLine(d.readLine)
}

func (d *dumpLines) readLine(text []byte) error {
	rest, millisText := cutLastWord(text)
	name, valueText := cutLastWord(rest)
	if bytes.HasSuffix(valueText, []byte("}")) && bytes.Contains(rest, []byte("{count:")) {
		return errors.New("it is a native histogram, of which a dump does not have enough to store it")
	}
	if len(name) == 0 {
		return errors.New("want {labels}, a value and a time")
	}
	millis, err := strconv.ParseInt(string(millisText), 10, 64)
	if err != nil || millis > math.MaxInt64/1000 || millis < math.MinInt64/1000 {
		return fmt.Errorf("the time %q is no number of milliseconds that can be stored", gts.Excerpt(millisText))
	}
	value, err := strconv.ParseFloat(string(valueText), 64)
	if err != nil {
		return fmt.Errorf("the value %q is no number", gts.Excerpt(valueText))
	}
	series, err := d.seriesOf(name)
	if err != nil {
		return err
	}
	bits := math.Float64bits(value)
	if math.IsNaN(value) { // a dump writes a stale marker so too, and as a value that would spoil every sum over it
		bits = gts.StaleBits
	}
	d.point = gts.Point{Time: millis * 1000, Value: gts.Value{Kind: gts.KindDouble, Bits: bits}}
	return d.add(series, &d.point)
}

func cutLastWord(text []byte) (rest, word []byte) {
	space := bytes.LastIndexByte(text, ' ')
	return text[:max(space, 0)], text[space+1:]
}

func (d *dumpLines) seriesOf(name []byte) (*Series, error) {
	if known := d.names.known[string(name)]; known != nil {
		return known, nil
	}
	parsed, err := d.parser.ParseMetric(string(name))
	if err != nil {
		return nil, fmt.Errorf("its labels cannot be read: %w", err)
	}
	var all gts.Labels
	parsed.Range(func(l labels.Label) { all = append(all, gts.Label{Key: l.Name, Value: l.Value}) })
	class, others, err := prom.SeriesOf(all)
	if err != nil {
		return nil, err
	}
	series, err := d.newSeries(class, others, nil)
	if err != nil {
		return nil, err
	}
	return d.names.put(name, series, series), nil
}
