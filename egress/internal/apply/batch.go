package apply

import (
	"errors"

	"github.com/weftdb/weft/egress/internal/scripts"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
)

// seriesBytes is about what a series takes beside its names and its points.
const seriesBytes = 512

// batch gathers lines of input by series. Series and points keep the order in which they came.
type batch struct {
	app    string
	parser gts.Parser

	inputs []*scripts.Input
	byName map[string]*scripts.Input
	// current is the series that a continuation line belongs to, or nil.
	current *scripts.Input
	// bytes is about the memory that all this takes.
	bytes int64
}

func newBatch(app string, now func() int64) *batch {
	return &batch{app: app, parser: gts.Parser{Now: now}, byName: map[string]*scripts.Input{}}
}

// read adds lines, up to the first mistake. After each it calls added with the points of its series.
func (b *batch) read(lines *gts.Lines, added func(*gts.Points) error) error {
	for lines.Next() {
		if err := b.add(lines.Text()); err != nil {
			return fault.Invalid.Errorf("Line %d, '%s', cannot be read: %w", lines.Number(), gts.Excerpt(lines.Text()), err)
		}
		if err := added(&b.current.Points); err != nil {
			return err
		}
	}
	return lines.Err()
}

func (b *batch) add(text []byte) error {
	var line gts.Line
	if mistake := b.parser.Parse(text, &line); mistake != nil {
		return mistake
	}
	if line.Series != nil {
		if err := b.turnTo(line.Series); err != nil {
			return err
		}
	}
	if b.current == nil {
		return errors.New("the first point needs a series, written class{labels}")
	}
	if line.Attributes != nil {
		attributes, err := b.current.Series.ParseAttributes(line.Attributes)
		if err != nil {
			return err
		}
		b.current.Series.Attributes = attributes
	}
	b.current.Points.Append(&line.Point)
	b.bytes += int64(warpscript.PointBytes + len(line.Bytes) + len(line.Attributes))
	return nil
}

// turnTo makes a series the current one, however its name is spelt.
func (b *batch) turnTo(text []byte) error {
	series, err := gts.ParseSeries(text, b.app, nil)
	if err != nil {
		return err
	}
	name := string(gts.AppendName(nil, series.Class, series.Labels))
	b.current = b.byName[name]
	if b.current == nil {
		b.current = &scripts.Input{Series: series}
		b.byName[name] = b.current
		b.inputs = append(b.inputs, b.current)
		b.bytes += int64(seriesBytes + 2*len(name))
	}
	return nil
}
