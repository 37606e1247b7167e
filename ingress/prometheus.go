package ingress

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/gts"
)

const samplesWritten = "X-Prometheus-Remote-Write-Samples-Written"

// remoteWriting is one request of Prometheus's remote write.
type remoteWriting struct {
	*write
	request    *prom.Write
	refused    int
	complaints []string
}

// remoteWrite serves /api/v1/write. Senders discard a batch that gets a 4xx, so its good samples are kept.
func (in *Ingress) remoteWrite(reply *api.Reply, r *http.Request) error {
	for _, header := range []string{samplesWritten, "X-Prometheus-Remote-Write-Histograms-Written", "X-Prometheus-Remote-Write-Exemplars-Written"} {
		reply.Header().Set(header, "0")
	}
	caller, err := in.guard.Admit(r.Context(), auth.TokenOf(r), auth.Write)
	if err != nil {
		return err
	}
	w := remoteWriting{write: in.begin(r.Context(), caller, 'p')}
	defer w.close()
	w.partial = true
	if err := w.read(r); err != nil {
		return err
	}
	for s := range w.request.Series() {
		if err := w.addSeries(s); err != nil {
			return err
		}
	}
	if err := w.request.Err(); err != nil {
		return err
	}
	excess, err := w.commitWhatFits()
	if err != nil {
		return err
	}
	if excess != nil {
		w.refused += excess.points
		w.complaints = append(w.complaints, excess.Error())
	}
	reply.Header().Set(samplesWritten, strconv.Itoa(w.count))
	if w.refused > 0 {
		return fault.Invalid.Errorf("partial write: %d samples were stored, and %d samples, histograms or exemplars refused:\n%s",
			w.count, w.refused, strings.Join(w.complaints, "\n"))
	}
	reply.Status = http.StatusNoContent
	return nil
}

func (w *remoteWriting) read(r *http.Request) error {
	version, err := prom.VersionOf(r.Header.Get("Content-Type"))
	if err != nil {
		return err
	} else if r, err = prom.Packed(r); err != nil {
		return err
	}
	body, err := w.open(r)
	if err != nil {
		return err
	}
	message, err := prom.Unpack(body, int(min(prom.MaxWriteBytes, w.config.MaxRequest)), func(bytes int) error { return w.memory.cover(int64(bytes)) })
	if err != nil {
		return err
	}
	if w.reading = len(message); version == prom.V2 {
		w.reading *= 3
	}
	if err := w.endLine(); err != nil {
		return err
	}
	w.request = prom.NewWrite(version, message)
	return nil
}

func (w *remoteWriting) refuse(s *prom.WriteSeries, n int, cause string) {
	if w.refused += n; n > 0 && len(w.complaints) < shownBadLines {
		w.complaints = append(w.complaints, fmt.Sprintf("%s: %s", s, cause))
	}
}

func (w *remoteWriting) addSeries(s *prom.WriteSeries) error {
	w.refuse(s, s.Histograms, "native histograms cannot be stored; send classic ones")
	w.refuse(s, s.Exemplars, "exemplars cannot be stored; turn send_exemplars off")
	if s.Samples == 0 {
		return nil
	}
	n, err := w.nameOf(s)
	if err != nil {
		w.refuse(s, s.Samples, err.Error())
		return nil
	}
	outside := 0
	for millis, bits := range w.request.Samples(s) {
		time, fits := prom.Micros(millis)
		if !fits {
			outside++
			continue
		}
		w.use(n, n.classes.Load())
		w.addPoint(n.soleID(), &gts.Point{Time: time, Value: gts.Value{Kind: gts.KindDouble, Bits: bits}})
		if err := w.endLine(); err != nil {
			return err
		}
	}
	w.refuse(s, outside, "a timestamp does not fit in 64 bits of microseconds; it must be in milliseconds")
	return w.endLine()
}

func (w *remoteWriting) nameOf(s *prom.WriteSeries) (*name, error) {
	if n := w.lookUp(s.Name); n != nil {
		return n, nil
	}
	class, labels, err := prom.ParseName(s.Name)
	if err != nil {
		return nil, err
	}
	series, err := gts.NewSeries(w.caller.App, class, labels, w.caller.Labels)
	if err != nil {
		return nil, err
	}
	return w.remember(s.Name, series.Labels, w.classesOf(class, class), 0), nil
}
