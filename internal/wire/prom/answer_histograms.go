package prom

import (
	"fmt"
	"slices"

	"github.com/prometheus/prometheus/tsdb/chunkenc"

	"github.com/weftdb/weft/pkg/gts"
)

// storedHistogram is the bytes of a value, and its time in milliseconds.
type storedHistogram struct {
	time  int64
	bytes []byte
}

// addMixed is Add for a block that has histograms. It takes a run of them, or of other points, at a time.
func (a *Answer) addMixed(block *gts.Points) error {
	isHistogram := func(i int) bool { return block.Shapes[i].Kind() == gts.KindHistogram }
	for end := block.Len(); end > 0; {
		start := end - 1
		for start > 0 && end-start < chunkSamples && isHistogram(start-1) == isHistogram(start) {
			start--
		}
		run := block.Slice(start, end)
		if !isHistogram(start) {
			a.addFloats(&run)
		} else if err := a.addHistograms(&run); err != nil {
			return err
		}
		end = start
	}
	return nil
}

// addHistograms makes a part of points that are all histograms.
func (a *Answer) addHistograms(run *gts.Points) error {
	a.encodePending()
	var all []storedHistogram
	for i, micros := range slices.Backward(run.Times) {
		if t := Millis(micros); !a.begun || t != a.oldest {
			all = append(all, storedHistogram{time: t, bytes: run.Bytes(i)})
			a.begun = true
			a.oldest = t
		}
	}
	slices.Reverse(all)
	encode := histogramFields
	if a.Streamed {
		encode = histogramChunks
	}
	part, err := encode(all)
	a.parts = append(a.parts, part)
	a.size += len(part)
	return err
}

// histogramFields returns sorted histograms as those of a TimeSeries.
func histogramFields(all []storedHistogram) (fields []byte, _ error) {
	var h gts.Histogram
	var message []byte
	for _, stored := range all {
		if err := HistogramOf(stored.bytes, &h); err != nil {
			return nil, err
		}
		message = appendHistogram(message[:0], stored.time, &h)
		fields = appendBytes(fields, 4, message)
	}
	return fields, nil
}

// histogramChunks returns them as chunks of a ChunkedSeries.
func histogramChunks(all []storedHistogram) ([]byte, error) {
	var h gts.Histogram
	var c histogramChunker
	for _, stored := range all {
		if err := HistogramOf(stored.bytes, &h); err != nil {
			return nil, err
		}
		if err := c.add(stored.time, &h); err != nil {
			return nil, fmt.Errorf("making a chunk of histograms: %w", err)
		}
	}
	c.endChunk()
	return c.fields, nil
}

// histogramChunker starts a new chunk wherever Prometheus's encoder asks for one, as at a reset or a change of schema.
type histogramChunker struct {
	// fields has the chunks that are ended.
	fields []byte

	chunk       chunkenc.Chunk // nil between chunks
	appender    chunkenc.Appender
	first, last int64
}

func (c *histogramChunker) add(t int64, h *gts.Histogram) (err error) {
	encoding := chunkenc.EncHistogram
	if h.Float {
		encoding = chunkenc.EncFloatHistogram
	}
	if c.chunk == nil || c.chunk.Encoding() != encoding {
		if err := c.startChunk(t, encoding); err != nil {
			return err
		}
	}
	var next chunkenc.Chunk
	var recoded bool
	if h.Float {
		next, recoded, c.appender, err = c.appender.AppendFloatHistogram(nil, 0, t, FloatHistogram(h), false)
	} else {
		next, recoded, c.appender, err = c.appender.AppendHistogram(nil, 0, t, integerHistogram(h), false)
	}
	if next != nil && !recoded {
		c.endChunk()
		c.first = t
	}
	if next != nil {
		c.chunk = next
	}
	c.last = t
	return err
}

func (c *histogramChunker) startChunk(t int64, encoding chunkenc.Encoding) (err error) {
	c.endChunk()
	c.first = t
	if c.chunk, err = chunkenc.NewEmptyChunk(encoding); err != nil {
		return err
	}
	c.appender, err = c.chunk.Appender()
	return err
}

func (c *histogramChunker) endChunk() {
	if c.chunk != nil {
		c.fields = appendChunk(c.fields, c.first, c.last, c.chunk.Encoding(), c.chunk.Bytes())
		c.chunk = nil
	}
}
