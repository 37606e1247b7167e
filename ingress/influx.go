package ingress

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/weftdb/weft/pkg/api"
	"github.com/weftdb/weft/pkg/auth"
	"github.com/weftdb/weft/pkg/fault"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/influx"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/record"
)

// shownBadLines is how many bad lines a reply names.
const shownBadLines = 10

// speakInflux gives errors the shape that the clients of that version of InfluxDB's API read.
func speakInflux(reply *api.Reply, r *http.Request) {
	reply.Header().Set("X-Influxdb-Version", "1.8.0-weft")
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

func influxPing(reply *api.Reply, r *http.Request) error {
	speakInflux(reply, r)
	reply.Status = http.StatusNoContent
	return nil
}

var createDatabase = regexp.MustCompile(`^(?i)\s*CREATE\s+DATABASE\s`)

// influxQuery agrees to create a database, which clients ask before they write. The token's app stands for it.
func (in *Ingress) influxQuery(reply *api.Reply, r *http.Request) error {
	speakInflux(reply, r)
	p := api.ParamsOf(r)
	if _, err := in.guard.Admit(r.Context(), cmp.Or(auth.TokenOf(r), p.String("p")), auth.Write); err != nil {
		return err
	} else if !createDatabase.MatchString(p.String("q")) {
		return fault.Invalid.Errorf("of InfluxQL only CREATE DATABASE is accepted; read through /api/v0/fetch")
	}
	return reply.WriteJSON(map[string]any{"results": []any{map[string]int{"statement_id": 0}}})
}

// influxWrite serves /write and /api/v2/write. Clients discard a batch that gets a 4xx, so its good lines are kept.
func (in *Ingress) influxWrite(reply *api.Reply, r *http.Request) error {
	speakInflux(reply, r)
	query := r.URL.Query()
	caller, err := in.guard.Admit(r.Context(), cmp.Or(auth.TokenOf(r), query.Get("p")), auth.Write)
	if err != nil {
		return err
	}
	precision, err := influx.ParsePrecision(query.Get("precision"))
	if err != nil {
		return fault.Invalid.Errorf("%w", err)
	}
	w := in.begin(r.Context(), caller, 'i')
	defer w.close()
	w.partial = true
	body, err := w.open(r)
	if err != nil {
		return err
	}
	lines := in.influxReaders.Get().(*influx.Reader)
	defer in.influxReaders.Put(lines)
	defer lines.Reset(nil, 0, 0)

	var complaints []string
	bad := 0
	for lines.Reset(body, precision, time.Now().UnixMicro()); lines.Next(); {
		if lines.Bad == nil {
			lines.Bad = w.addInflux(&lines.Line)
		}
		if lines.Bad != nil {
			if bad++; bad <= shownBadLines {
				complaints = append(complaints, fmt.Sprintf("unable to parse '%s': %v (line %d)", strings.TrimSpace(gts.Excerpt(lines.Text)), lines.Bad, lines.Number))
			}
		}
		w.reading = lines.Size()
		if err := w.endLine(); err != nil {
			return err
		}
	}
	if err := errors.Join(w.commit(), lines.Err()); err != nil {
		return err
	} else if bad > 0 {
		return fault.Invalid.Errorf("partial write: %s dropped=%d", strings.Join(complaints, "\n"), bad)
	}
	reply.Status = http.StatusNoContent
	return nil
}

// addInflux adds all of a line or nothing. It makes one lookup, however many fields there are.
func (w *write) addInflux(line *influx.Line) error {
	n := w.lookUp(line.Series)
	if n == nil {
		measurement, tags, err := influx.ParseSeries(line.Series)
		if err != nil {
			return err
		}
		series, err := gts.NewSeries(w.caller.App, measurement, tags, w.caller.Labels)
		if err != nil {
			return err
		}
		classes, err := w.fieldClasses(measurement+".", line.Fields)
		if err != nil {
			return err
		}
		n = w.remember(line.Series, series.Labels, classes, len(measurement)+1)
	}
	classes := n.classes.Load()
	if !namesFields(classes, n.prefix, line.Fields) {
		var err error
		if classes, err = w.fieldClasses(classes.Names[0][:n.prefix], line.Fields); err != nil {
			return err
		}
		n.classes.Store(classes)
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
