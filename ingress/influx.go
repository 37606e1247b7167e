package ingress

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/influx"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// shownBadLines is how many bad lines a reply names.
const shownBadLines = 10

// influxVersion is the version of InfluxDB that has both write APIs. Clients choose features by it.
const influxVersion = "1.8.0-weft"

// speakInflux gives errors the shape that the clients of that version of InfluxDB's API read.
func speakInflux(reply *api.Reply, r *http.Request) {
	reply.Header().Set("X-Influxdb-Version", influxVersion)
	v2 := strings.HasPrefix(r.URL.Path, "/api/v2/")
	reply.ErrorBody = func(status int, message string) any {
		if !v2 {
			return map[string]string{"error": message}
		}
		return map[string]string{"message": message, "code": cmp.Or(map[int]string{
			http.StatusForbidden: "forbidden", http.StatusRequestEntityTooLarge: "request too large", http.StatusTooManyRequests: "too many requests",
			http.StatusServiceUnavailable: "unavailable", http.StatusInternalServerError: "internal error",
		}[status], "invalid")}
	}
}

// admitInflux also finds the token where InfluxDB 1 has its password.
func (in *Ingress) admitInflux(r *http.Request, params *api.Params, scope auth.Scope) (*auth.Caller, error) {
	caller, err := in.guard.Admit(r.Context(), cmp.Or(auth.TokenOf(r), params.String("p")), scope)
	if err != nil {
		return nil, err
	}
	return caller, params.Err()
}

// influxBuffers is the memory that one request leaves to the next.
type influxBuffers struct {
	lines    influx.Reader
	cutTimes cutTimes
}

func (b *influxBuffers) reset() {
	b.lines.Reset(nil, 0, 0)
	b.cutTimes.reset()
}

// influxWriting is one request of InfluxDB's line protocol.
type influxWriting struct {
	*write
	destination influx.Destination
	cutTimes    *cutTimes
	badLines    int
	complaints  []string
}

// influxWrite serves /write and /api/v2/write. Clients discard a batch that gets a 4xx, so its good lines are kept.
func (in *Ingress) influxWrite(reply *api.Reply, r *http.Request) error {
	speakInflux(reply, r)
	params := api.AddressParamsOf(r)
	caller, err := in.admitInflux(r, params, auth.Write)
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

	w := influxWriting{write: in.begin(r.Context(), caller, 'i'), destination: destination}
	defer w.close()
	w.partial = true
	// In another database the same text is another series, so it must be cached apart.
	w.key = encoder.AppendField(w.key, encoder.AppendLabels(nil, "", gts.Labels(destination)))
	w.scope = len(w.key)
	body, err := w.open(r)
	if err != nil {
		return err
	}

	buffers := in.influxReaders.Get().(*influxBuffers)
	defer in.influxReaders.Put(buffers)
	defer buffers.reset()
	w.cutTimes = &buffers.cutTimes
	lines := &buffers.lines
	lines.Reset(body, precision, time.Now().UnixMicro())
	if err := w.addLines(lines); err != nil {
		return err
	}
	excess, err := w.commitWhatFits()
	if err := errors.Join(err, lines.Err()); err != nil {
		return err
	}

	dropped := w.badLines
	if excess != nil {
		dropped += excess.points
		w.complaints = append(w.complaints, excess.Error())
	}
	if dropped > 0 {
		return fault.Invalid.Errorf("partial write: %s dropped=%d", strings.Join(w.complaints, "\n"), dropped)
	}
	reply.Status = http.StatusNoContent
	return nil
}

// addLines adds the good lines, and notes the bad ones.
func (w *influxWriting) addLines(lines *influx.Reader) error {
	for lines.Next() {
		problem := lines.Bad
		if problem == nil {
			problem = w.add(&lines.Line)
		}
		if problem != nil {
			w.refuse(lines, problem)
		}
		w.reading = lines.Size() + w.cutTimes.size()
		if err := w.endLine(); err != nil {
			return err
		}
	}
	return nil
}

func (w *influxWriting) refuse(lines *influx.Reader, problem error) {
	w.badLines++
	if w.badLines <= shownBadLines {
		text := strings.TrimSpace(gts.Excerpt(lines.Text))
		w.complaints = append(w.complaints, fmt.Sprintf("unable to parse '%s': %v (line %d)", text, problem, lines.Number))
	}
}

// newName checks and remembers the series of a line that the cache does not have.
func (w *influxWriting) newName(line *influx.Line) (*name, error) {
	measurement, tags, err := influx.ParseSeries(line.Series)
	if err != nil {
		return nil, err
	}
	labels, err := w.destination.Labels(tags, w.caller.Labels)
	if err != nil {
		return nil, err
	}
	series, err := gts.NewSeries(w.caller.App, measurement, labels, w.caller.Labels)
	if err != nil {
		return nil, err
	}
	classes, err := w.fieldClasses(measurement+".", line.Fields)
	if err != nil {
		return nil, err
	}
	return w.remember(line.Series, series.Labels, classes, len(measurement)+1), nil
}

// add adds all of a line or nothing. It makes one lookup, however many fields there are.
func (w *influxWriting) add(line *influx.Line) error {
	n := w.lookUp(line.Series)
	if n == nil {
		var err error
		if n, err = w.newName(line); err != nil {
			return err
		}
	}
	classes := n.classes.Load()
	if !namesFields(classes, n.prefix, line.Fields) {
		var err error
		if classes, err = w.fieldClasses(classes.Names[0][:n.prefix], line.Fields); err != nil {
			return err
		}
		n.classes.Store(classes)
	}
	if !w.cutTimes.admit(cutLine{labelsID: n.id, classes: classes, time: line.Time, nanos: line.Nanos}) {
		return errors.New("times are kept in microseconds, and an earlier line gives this series another time in the same microsecond")
	}

	w.use(n, classes)
	p := gts.Point{Time: line.Time}
	for i := range line.Fields {
		p.Value = line.Fields[i].Value
		w.addPoint(keys.ID{Class: classes.IDs[i], Labels: n.id}, &p)
	}
	return nil
}

// namesFields reports whether classes, behind a prefix of that length, are the keys of fields.
func namesFields(classes *record.Classes, prefix int, fields []influx.Field) bool {
	if len(classes.Names) != len(fields) {
		return false
	}
	for i, class := range classes.Names {
		if class[prefix:] != string(fields[i].Key) {
			return false
		}
	}
	return true
}

func (w *write) fieldClasses(prefix string, fields []influx.Field) (*record.Classes, error) {
	if known := w.classes[prefix]; known != nil && namesFields(known, len(prefix), fields) {
		return known, nil
	}
	names, size := make([]string, len(fields)), 0
	for i, f := range fields {
		names[i] = prefix + string(f.Key)
		if !utf8.Valid(f.Key) || utf8.RuneCountInString(names[i]) > gts.MaxClassChars {
			return nil, fmt.Errorf("field %q is not UTF-8, or with its measurement is longer than the limit of %d characters", gts.Excerpt(f.Key), gts.MaxClassChars)
		} else if size += len(names[i]) + 12; size > gts.MaxLineBytes {
			return nil, fmt.Errorf("its fields' classes are longer together than the limit of %d bytes", gts.MaxLineBytes)
		}
	}
	delete(w.classes, prefix)
	return w.classesOf(prefix, names...), nil
}
