package importer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/weftdb/weft/internal/wire/influx"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

var errNoTime = errors.New("it has no time of its own, so a second import would store it again")

// eachLine calls read for each line. Its error makes the line a bad one, unless it is the sink's.
func (p *pass) eachLine(read func(text []byte, number int) error) error {
	return p.source.text(p.ctx, func(in io.Reader) error {
		lines := gts.NewLines(in, -1)
		for lines.Next() {
			if err := read(lines.Text(), lines.Number()); p.failed != nil {
				return p.failed
			} else if err != nil {
				if err := p.bad(lines.Number(), string(lines.Text()), fmt.Errorf("%w, in %q", err, gts.Excerpt(lines.Text()))); err != nil {
					return err
				}
			}
		}
		if err := lines.Err(); err != nil {
			return fmt.Errorf("after line %d: %w", lines.Number(), err)
		}
		return nil
	})
}

func (p *pass) readWarp() error {
	var names cache
	var current *Series
	var line gts.Line
	var key []byte
	timeless := false
	parser := gts.Parser{Now: func() int64 { timeless = true; return 0 }}
	return p.eachLine(func(text []byte, _ int) (err error) {
		timeless = false
		syntax := parser.Parse(text, &line)
		// The lines that continue a bad one must not go to the series before it.
		if line.Series != nil {
			key = append(append(key[:0], line.Series...), line.Attributes...)
			if known := names.known[string(key)]; known != nil {
				current = known[0]
			} else if current, err = p.parseSeries(line.Series, line.Attributes); err == nil {
				names.put(key, current)
			}
		} else if syntax != nil && text[0] != '=' {
			current = nil
		}
		if p.heading = ""; (syntax != nil || timeless) && line.Series == nil && current != nil {
			p.heading = "# of " + string(current.Text)
		}
		switch {
		case syntax != nil:
			return syntax
		case err != nil:
			return err
		case current == nil:
			return errors.New("it continues no series, written class{labels}")
		case timeless:
			return errNoTime
		}
		return p.add(current, &line.Point)
	})
}

func (p *pass) parseSeries(name, pairs []byte) (*Series, error) {
	s, err := gts.ParseSeries(name, "", nil)
	if err != nil {
		return nil, err
	}
	attributes, err := s.ParseAttributes(pairs)
	if err != nil {
		return nil, err
	}
	return p.newSeries(s.Class, s.Labels, attributes)
}

// withoutPut lets a capture of telnet be imported. A metric that is named put is followed by a time, and stays.
func withoutPut(line []byte) []byte {
	if word, rest := opentsdb.Word(line); string(word) == "put" && new(opentsdb.Line).Parse(rest) == nil {
		return rest
	}
	return line
}

func (p *pass) readOpenTSDB() error {
	var line opentsdb.Line
	var out, checked []byte
	var added string
	for _, l := range p.options.Labels {
		added += " " + l.Key + "=" + l.Value
	}
	return p.eachLine(func(text []byte, number int) error {
		out = append(append(out[:0], withoutPut(text)...), added...)
		if refusal := line.Parse(out); refusal != nil {
			return refusal
		} else if !bytes.Equal(line.Tags, checked) {
			if _, refusal := opentsdb.ParseTags(line.Tags); refusal != nil {
				return refusal
			}
			checked = append(checked[:0], line.Tags...)
		}
		if p.count(line.Time); !p.checking() {
			p.failed = p.sink.Put(p.Name, number, out)
		}
		return nil
	})
}

func (p *pass) readInflux() error {
	precision, err := influx.ParsePrecision(p.options.Times.Unit)
	if err != nil {
		return fmt.Errorf("--time-unit: %w", err)
	}
	return p.source.text(p.ctx, func(in io.Reader) error {
		var lines influx.Reader
		var names cache
		var key []byte
		for lines.Reset(in, precision, math.MinInt64); lines.Next(); {
			var series []*Series
			switch err = lines.Bad; {
			case err != nil && bytes.HasPrefix(lines.Text, []byte("CREATE DATABASE ")): // influx_inspect export starts so
				continue
			case err != nil:
			case lines.Time == math.MinInt64:
				err = errNoTime
			case p.options.Times.Unit == "" && lines.Time > -1e13 && lines.Time < 1e13:
				err = doubtf("in nanoseconds its time is close to the start of 1970; give --time-unit s, ms, us or ns")
			default:
				key = append(key[:0], lines.Series...)
				for _, f := range lines.Fields {
					key = append(append(key, '\n'), f.Key...)
				}
				if series = names.known[string(key)]; series == nil {
					if series, err = p.influxSeries(&lines.Line); err == nil {
						names.put(key, series...)
					}
				}
			}
			if err != nil {
				text := bytes.TrimSpace(lines.Text)
				series, err = nil, p.bad(lines.Number, string(text), fmt.Errorf("%w, in %q", err, gts.Excerpt(text)))
			}
			for i, s := range series {
				err = cmp.Or(err, p.add(s, &gts.Point{Time: lines.Time, Value: lines.Fields[i].Value}))
			}
			if err != nil {
				return err
			}
		}
		return lines.Err()
	})
}

func (p *pass) influxSeries(line *influx.Line) ([]*Series, error) {
	measurement, tags, err := influx.ParseSeries(line.Series)
	if err != nil {
		return nil, err
	} else if len(line.Series)*len(line.Fields) > cacheBytes {
		return nil, fmt.Errorf("the names of its series are longer together than the limit of %d bytes", cacheBytes)
	}
	series := make([]*Series, len(line.Fields))
	for i, f := range line.Fields {
		if series[i], err = p.newSeries(measurement+"."+string(f.Key), tags, nil); err != nil {
			return nil, err
		}
	}
	return series, nil
}
