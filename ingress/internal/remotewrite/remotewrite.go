// Package remotewrite is the front for Prometheus's remote write, in both of its versions.
// Senders discard a batch that gets a 4xx, so its good samples are kept.
package remotewrite

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/weftdb/weft/ingress/internal/appender"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/gts"
)

// The headers that count what was stored.
const (
	samplesWritten    = "X-Prometheus-Remote-Write-Samples-Written"
	histogramsWritten = "X-Prometheus-Remote-Write-Histograms-Written"
	exemplarsWritten  = "X-Prometheus-Remote-Write-Exemplars-Written"
)

const timeTooLarge = "a timestamp does not fit in 64 bits of microseconds; it must be in milliseconds"

// Front is safe for concurrent use.
type Front struct {
	Appender *appender.Appender
	Guard    *auth.Guard

	unpackers sync.Pool // of *prom.Unpacker
}

// keptBytes is the size of the largest buffers that one request leaves to the next.
const keptBytes = 4 << 20

func (f *Front) takeUnpacker() *prom.Unpacker {
	if u, ok := f.unpackers.Get().(*prom.Unpacker); ok {
		return u
	}
	return new(prom.Unpacker)
}

func (f *Front) giveBack(u *prom.Unpacker) {
	if u.Size() <= keptBytes {
		f.unpackers.Put(u)
	}
}

// ServeWrite serves /api/v1/write.
func (f *Front) ServeWrite(reply *api.Reply, r *http.Request) error {
	for _, header := range []string{samplesWritten, histogramsWritten, exemplarsWritten} {
		reply.Header().Set(header, "0")
	}
	caller, err := f.Guard.Admit(r.Context(), auth.TokenOf(r), auth.Write)
	if err != nil {
		return err
	}
	version, err := prom.VersionOf(r.Header.Get("Content-Type"))
	if err != nil {
		return err
	}
	r, err = prom.Packed(r)
	if err != nil {
		return err
	}

	w, err := f.Appender.Open(r.Context(), caller, appender.Options{Protocol: appender.Prometheus, Partial: true})
	if err != nil {
		return err
	}
	defer w.Close()
	unpacker := f.takeUnpacker()
	defer f.giveBack(unpacker)
	b, err := f.readBatch(w, r, version, unpacker)
	if err != nil {
		return err
	}
	stored, err := b.store()
	if err != nil {
		return err
	}

	reply.Header().Set(samplesWritten, strconv.Itoa(stored.Points-stored.Histograms))
	reply.Header().Set(histogramsWritten, strconv.Itoa(stored.Histograms))
	if b.refused > 0 {
		const partial = "partial write: %d samples were stored, and %d samples, histograms or exemplars refused:\n%s"
		return fault.Invalid.Errorf(partial, stored.Points, b.refused, strings.Join(b.complaints, "\n"))
	}
	reply.Status = http.StatusNoContent
	return nil
}

// batch is the series of one request.
type batch struct {
	write   *appender.Write
	request *prom.Write
	held    int // about the bytes that request takes

	refused    int
	complaints []string
}

// readBatch reads and decompresses a body, whose memory it charges to the write.
func (f *Front) readBatch(w *appender.Write, r *http.Request, version prom.Version, unpacker *prom.Unpacker) (*batch, error) {
	limit := f.Appender.MaxRequest()
	body, err := api.Body(r, limit)
	if err != nil {
		return nil, err
	}
	message, err := unpacker.Unpack(body, int(min(prom.MaxWriteBytes, limit)), w.EndLine)
	if err != nil {
		return nil, err
	}
	held := len(message)
	if version == prom.V2 { // whose table of symbols is indexed
		held *= 3
	}
	if err := w.EndLine(held); err != nil {
		return nil, err
	}
	return &batch{write: w, request: prom.NewWrite(version, message), held: held}, nil
}

// store stores the good samples, with the metadata. It notes the others as refused.
func (b *batch) store() (none appender.Outcome, _ error) {
	for group := range b.request.Groups() {
		if err := b.addGroup(group); err != nil {
			return none, err
		}
	}
	for m := range b.request.Metadata() {
		if err := b.describe(m); err != nil {
			return none, err
		}
	}
	if err := b.request.Err(); err != nil {
		return none, err
	}
	outcome, err := b.write.Commit()
	if err != nil {
		return none, err
	}
	if outcome.Excess != nil {
		b.refused += outcome.Excess.Points
		b.complaints = append(b.complaints, outcome.Excess.Summary())
	}
	return outcome, nil
}

func (b *batch) describe(m prom.Metadata) error {
	b.write.Describe(m)
	return b.write.EndLine(b.held)
}

func (b *batch) addGroup(group []prom.WriteSeries) error {
	prefetched := 0
	for i := range group {
		if i == prefetched {
			prefetched += b.prefetch(group[i:])
		}
		if err := b.addSeries(&group[i]); err != nil {
			return err
		}
	}
	return nil
}

// prefetch prepares the lookups of the first of some series, and returns of how many.
func (b *batch) prefetch(all []prom.WriteSeries) (n int) {
	texts := make([][]byte, 0, appender.PrefetchTexts)
	for ; n < len(all) && len(texts) < cap(texts); n++ {
		if n == 0 || !bytes.Equal(all[n].Labels, all[n-1].Labels) {
			texts = append(texts, all[n].Labels)
		}
	}
	b.write.Prefetch(texts)
	return n
}

func (b *batch) addSeries(s *prom.WriteSeries) error {
	b.refuse(s, s.Exemplars, "exemplars cannot be stored; turn send_exemplars off")
	if s.Samples+s.Histograms == 0 {
		return nil
	}
	series, err := b.seriesOf(s)
	if err != nil {
		b.refuse(s, s.Samples+s.Histograms, err.Error())
		return nil
	}
	if m, isNew := b.request.MetadataOf(s); isNew {
		b.write.Describe(m)
	}
	if s.Histograms > 0 {
		if err := b.addHistograms(s, series); err != nil {
			return err
		}
	}
	outside := 0
	for range s.Samples {
		millis, bits := b.request.NextSample(s)
		time, fits := prom.Micros(millis)
		if !fits {
			outside++
			continue
		}
		b.write.Add(series, &gts.Point{Time: time, Value: gts.Value{Kind: gts.KindDouble, Bits: bits}})
		if err := b.write.EndLine(b.held); err != nil {
			return err
		}
	}
	b.refuse(s, outside, timeTooLarge)
	return b.write.EndLine(b.held)
}

func (b *batch) addHistograms(s *prom.WriteSeries, series appender.Series) error {
	if err := b.write.TakesHistograms(); err != nil {
		b.refuse(s, s.Histograms, err.Error())
		return nil
	}
	for range s.Histograms {
		millis, value, err := b.request.NextHistogram(s)
		time, fits := prom.Micros(millis)
		switch {
		case err != nil:
			b.refuse(s, 1, err.Error())
		case !fits:
			b.refuse(s, 1, timeTooLarge)
		default:
			b.write.Add(series, &gts.Point{Time: time, Value: value})
		}
		if err := b.write.EndLine(b.held); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) seriesOf(s *prom.WriteSeries) (appender.Series, error) {
	text := appender.Text{Class: s.Class, Labels: s.Labels}
	if series, known := b.write.Lookup(text); known {
		return series, nil
	}
	class, labels, err := b.request.Name(s).Parse()
	if err = cmp.Or(b.request.Err(), err); err != nil { // what was read of a malformed name must not be remembered
		return appender.Series{}, err
	}
	return b.write.Remember(text, class, labels)
}

// refuse notes that n of a series' samples, histograms or exemplars, which may be none, are not stored.
func (b *batch) refuse(s *prom.WriteSeries, n int, cause string) {
	if n > 0 {
		b.refuseSome(s, n, cause)
	}
}

func (b *batch) refuseSome(s *prom.WriteSeries, n int, cause string) {
	b.refused += n
	if len(b.complaints) < appender.ShownRefusals {
		b.complaints = append(b.complaints, fmt.Sprintf("%s: %s", b.request.Name(s), cause))
	}
}
