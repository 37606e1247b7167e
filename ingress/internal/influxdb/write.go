package influxdb

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/weftdb/weft/ingress/internal/appender"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/influx"
	"github.com/weftdb/weft/pkg/gts"
)

// buffers is the memory that one request leaves to the next.
type buffers struct {
	lines    influx.Reader
	cutTimes cutTimes
}

func (f *Front) takeBuffers() *buffers {
	if b, ok := f.buffers.Get().(*buffers); ok {
		return b
	}
	return new(buffers)
}

func (f *Front) giveBack(b *buffers) {
	b.lines.Reset(nil, 0, 0)
	b.cutTimes.reset()
	f.buffers.Put(b)
}

// ServeWrite serves /write and /api/v2/write. Clients discard a batch that gets a 4xx, so its good lines are kept.
func (f *Front) ServeWrite(reply *api.Reply, r *http.Request) error {
	speak(reply, r)
	params := api.AddressParamsOf(r)
	caller, err := f.admit(r, params, auth.Write)
	if err != nil {
		return err
	}
	precision, err := influx.ParsePrecision(params.String("precision"))
	if err != nil {
		return fault.Invalid.Errorf("%w", err)
	}
	destination, err := influx.NewDestination(cmp.Or(params.String("bucket"), params.String("db")), params.String("rp"))
	if err != nil {
		return fault.Invalid.Errorf("%w", err)
	}

	options := appender.Options{Protocol: appender.InfluxDB, Destination: gts.Labels(destination), Partial: true}
	w, err := f.Appender.Open(r.Context(), caller, options)
	if err != nil {
		return err
	}
	defer w.Close()
	body, err := api.Body(r, f.Appender.MaxRequest())
	if err != nil {
		return err
	}
	buffers := f.takeBuffers()
	defer f.giveBack(buffers)
	buffers.lines.Reset(body, precision, f.Now().UnixMicro())

	b := batch{write: w, destination: destination, forced: caller.Labels, lines: &buffers.lines, cutTimes: &buffers.cutTimes}
	if err := b.store(); err != nil {
		return err
	}
	reply.Status = http.StatusNoContent
	return nil
}

// batch is the lines of one request.
type batch struct {
	write       *appender.Write
	destination influx.Destination
	forced      gts.Labels // by the token
	lines       *influx.Reader
	cutTimes    *cutTimes

	keys       [][]byte // a buffer for fieldKeys
	badLines   int
	complaints []string
}

// store stores the good lines, also those before a failure of the body, and fails if there was anything else.
func (b *batch) store() error {
	if err := b.addLines(); err != nil {
		return err
	}
	outcome, err := b.write.Commit()
	if err != nil || b.lines.Err() != nil {
		return errors.Join(err, b.lines.Err())
	}
	dropped := b.badLines
	if outcome.Excess != nil {
		dropped += outcome.Excess.Points
		b.complaints = append(b.complaints, outcome.Excess.Summary())
	}
	if dropped > 0 {
		return fault.Invalid.Errorf("partial write: %s dropped=%d", strings.Join(b.complaints, "\n"), dropped)
	}
	return nil
}

// addLines adds the good lines, and notes the bad ones.
func (b *batch) addLines() error {
	for b.lines.Next() {
		b.write.PrefetchLines(b.lines.Unread(), influx.GuessSeries)
		problem := b.lines.Bad
		if problem == nil {
			problem = b.add(&b.lines.Line)
		}
		if problem != nil {
			b.refuseLine(problem)
		}
		if err := b.write.EndLine(b.lines.Size() + b.cutTimes.size()); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) refuseLine(problem error) {
	b.badLines++
	if b.badLines <= appender.ShownRefusals {
		text := strings.TrimSpace(gts.Excerpt(b.lines.Text))
		b.complaints = append(b.complaints, fmt.Sprintf("unable to parse '%s': %v (line %d)", text, problem, b.lines.Number))
	}
}

// add adds all of a line or nothing.
func (b *batch) add(line *influx.Line) error {
	series, err := b.seriesOf(line)
	if err != nil {
		return err
	}
	if !b.cutTimes.admit(cutLine{series: series, time: line.Time, nanos: line.Nanos}) {
		return errors.New("times are kept in microseconds, and an earlier line gives this series another time in the same microsecond")
	}
	row := b.write.Row(series)
	point := gts.Point{Time: line.Time}
	for i := range line.Fields {
		point.Value = line.Fields[i].Value
		row.Add(i, &point)
	}
	return nil
}

// seriesOf returns the series of a line's fields. It makes one lookup, however many those are.
func (b *batch) seriesOf(line *influx.Line) (appender.Series, error) {
	series, known := b.write.LookupFields(line.Series)
	switch {
	case !known:
		return b.newSeries(line)
	case !hasFields(series, line.Fields):
		return b.write.WithFields(series, b.fieldKeys(line))
	default:
		return series, nil
	}
}

func hasFields(series appender.Series, fields []influx.Field) bool {
	if series.Fields() != len(fields) {
		return false
	}
	for i := range fields {
		if series.Field(i) != string(fields[i].Key) {
			return false
		}
	}
	return true
}

func (b *batch) newSeries(line *influx.Line) (appender.Series, error) {
	measurement, tags, err := influx.ParseSeries(line.Series)
	if err != nil {
		return appender.Series{}, err
	}
	labels, err := b.destination.Labels(tags, b.forced)
	if err != nil {
		return appender.Series{}, err
	}
	return b.write.RememberFields(line.Series, measurement, labels, b.fieldKeys(line))
}

// fieldKeys returns the keys of a line's fields, until the next call.
func (b *batch) fieldKeys(line *influx.Line) [][]byte {
	b.keys = b.keys[:0]
	for i := range line.Fields {
		b.keys = append(b.keys, line.Fields[i].Key)
	}
	return b.keys
}
