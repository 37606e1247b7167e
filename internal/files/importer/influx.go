package importer

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/weftdb/weft/internal/wire/influx"
	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// The comments with which influx_inspect export says where the lines after them are from.
const (
	databaseComment = "# CONTEXT-DATABASE:"
	policyComment   = "# CONTEXT-RETENTION-POLICY:"
)

// isInfluxExport reports whether text starts as the output of influx_inspect export does.
func isInfluxExport(start []byte) bool {
	for _, comment := range [...]string{"# INFLUXDB EXPORT", "# DDL", "# DML", databaseComment} {
		if bytes.HasPrefix(start, []byte(comment)) {
			return true
		}
	}
	return false
}

// influxLines is the state of reading the line protocol.
type influxLines struct {
	*pass
	lines            influx.Reader
	database, policy string
	// exported says that the times are known to be in nanoseconds.
	exported bool
	names    cache[[]*Series]
	key      []byte
	point    gts.Point
}

func (p *pass) readInflux() error {
	precision, err := influx.ParsePrecision(p.options.Times.Unit)
	if err != nil {
		return fmt.Errorf("--time-unit: %w", err)
	}
	return p.source.text(p.ctx, func(in io.Reader) error {
		r := &influxLines{pass: p}
		r.lines.Reset(in, precision, math.MinInt64)
		r.lines.Comment = r.readComment
		for r.lines.Next() {
			p.line = r.lines.Number
			if err := p.judgeLine(bytes.TrimSpace(r.lines.Text), r.readLine()); err != nil {
				return err
			}
		}
		return r.lines.Err()
	})
}

func (r *influxLines) readComment(text []byte) {
	comment := strings.TrimSpace(string(text))
	r.exported = r.exported || strings.HasPrefix(comment, "# INFLUXDB EXPORT")
	database, isDatabase := strings.CutPrefix(comment, databaseComment)
	policy, isPolicy := strings.CutPrefix(comment, policyComment)
	switch {
	case isDatabase:
		r.database = strings.TrimSpace(database)
	case isPolicy:
		r.policy = strings.TrimSpace(policy)
	default:
		return
	}
	r.heading = databaseComment + r.database + "\n" + policyComment + r.policy
	r.names = cache[[]*Series]{}
}

func (r *influxLines) readLine() error {
	line := &r.lines
	switch {
	case line.Bad != nil && bytes.HasPrefix(line.Text, []byte("CREATE ")): // the statements with which an export starts
		return nil
	case line.Bad != nil:
		return line.Bad
	case line.Time == math.MinInt64:
		return errNoTime
	case r.options.Times.Unit == "" && !r.exported && line.Time > -1e13 && line.Time < 1e13:
		unit := cmp.Or(sheet.UnitOf(line.Time*1000), "ns")
		return askf("in nanoseconds its time is close to the start of 1970; give --time-unit=%s, if that is its unit", unit)
	}
	series, err := r.seriesOfLine()
	for i := 0; i < len(series) && err == nil; i++ {
		r.point = gts.Point{Time: line.Time, Value: line.Fields[i].Value}
		err = r.add(series[i], &r.point)
	}
	return err
}

// seriesOfLine returns a series for each field.
func (r *influxLines) seriesOfLine() ([]*Series, error) {
	line := &r.lines.Line
	r.key = append(r.key[:0], line.Series...)
	for _, f := range line.Fields {
		r.key = append(append(r.key, '\n'), f.Key...)
	}
	if known := r.names.known[string(r.key)]; known != nil {
		return known, nil
	}
	if len(line.Series)*len(line.Fields) > cacheBytes {
		return nil, fmt.Errorf("the names of its series are longer together than the limit of %d bytes", cacheBytes)
	}
	measurement, tags, err := influx.ParseSeries(line.Series)
	if err != nil {
		return nil, err
	}
	destination, err := influx.NewDestination(r.database, r.policy)
	if err != nil {
		return nil, err
	}
	labels, err := destination.Labels(tags, nil)
	if err != nil {
		return nil, err
	}
	series := make([]*Series, len(line.Fields))
	for i, f := range line.Fields {
		series[i], err = r.newSeries(measurement+"."+string(f.Key), labels, nil)
		if err != nil {
			return nil, err
		}
	}
	return r.names.put(r.key, series, series...), nil
}
