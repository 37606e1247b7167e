package bench

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"testing"

	"github.com/klauspost/compress/snappy"
	"google.golang.org/protobuf/encoding/protowire"
)

// protocol is a way to post a workload.
type protocol struct {
	path string
	// headers end in \r\n.
	headers     string
	points      int // in a request
	connections int
	// doubles says that it has no integers.
	doubles bool
	// write and finish are those of workload.batches.
	write  func(dst []byte, r *row) []byte
	finish func(rows []byte) []byte
}

const openTSDBPut = "/api/put"

var (
	byInflux      = &protocol{path: "/write", points: requestPoints, connections: connections, write: influxLine, finish: slices.Clone[[]byte]}
	bySmallInflux = &protocol{path: "/write", points: 80, connections: 64, write: influxLine, finish: slices.Clone[[]byte]}
	byWarp10      = &protocol{path: "/api/v0/update", points: requestPoints, connections: connections, write: warpLines, finish: slices.Clone[[]byte]}
	byPrometheus  = &protocol{
		path: "/api/v1/write", points: 2000, connections: connections, doubles: true,
		headers: "Content-Type: application/x-protobuf\r\nContent-Encoding: snappy\r\nX-Prometheus-Remote-Write-Version: 0.1.0\r\n",
		write:   promSeries, finish: func(rows []byte) []byte { return slices.Clone(snappy.Encode(nil, rows)) },
	}
	byOpenTSDB = &protocol{
		path: openTSDBPut, points: 1000, connections: connections, headers: "Content-Type: application/json\r\n",
		write: openTSDBPoints, finish: func(rows []byte) []byte { return slices.Concat([]byte("["), rows[1:], []byte("]")) },
	}
)

func (p *protocol) bodies(load *workload) [][]byte { return load.batches(p.points, p.write, p.finish) }

// post sends the bodies in order, over the protocol's connections. The token may be empty.
func (p *protocol) post(tb testing.TB, address, token string, bodies [][]byte) {
	headers := p.headers
	if token != "" {
		headers += "Authorization: Bearer " + token + "\r\n"
	}
	share(tb, p.connections, bodies, func(q *queue) error {
		conn, err := dial(address)
		if err != nil {
			return err
		}
		defer conn.Close()
		var head []byte
		for body := range q.rest {
			head = fmt.Appendf(head[:0], "POST %s HTTP/1.1\r\nHost: bench\r\n%sContent-Length: %d\r\n\r\n", p.path, headers, len(body))
			status, err := conn.roundTrip(head, body)
			if err != nil {
				return fmt.Errorf("a request with status %d: %w", status, err)
			}
			if status != http.StatusOK && status != http.StatusNoContent {
				return fmt.Errorf("a request got status %d", status)
			}
		}
		return nil
	})
}

// promSeries appends a series of one sample for each field, as Prometheus sends them: with sorted labels.
func promSeries(dst []byte, r *row) []byte {
	var labels []byte
	for _, tag := range slices.SortedFunc(slices.Values(r.tags), func(a, b [2]string) int { return cmp.Compare(a[0], b[0]) }) {
		labels = promLabel(labels, tag[0], tag[1])
	}
	var series, sample []byte
	for i, key := range r.keys {
		value, _ := strconv.ParseFloat(r.values[i], 64)
		sample = protowire.AppendTag(sample[:0], 1, protowire.Fixed64Type)
		sample = protowire.AppendFixed64(sample, math.Float64bits(value))
		sample = protowire.AppendTag(sample, 2, protowire.VarintType)
		sample = protowire.AppendVarint(sample, uint64(r.time.UnixMilli()))

		series = promLabel(series[:0], "__name__", r.measurement+"_"+key)
		series = append(series, labels...)
		series = protoField(series, 2, sample)
		dst = protoField(dst, 1, series)
	}
	return dst
}

func promLabel(dst []byte, name, value string) []byte {
	label := protoField(make([]byte, 0, 128), 1, []byte(name))
	return protoField(dst, 1, protoField(label, 2, []byte(value)))
}

func protoField(dst []byte, number protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(dst, number, protowire.BytesType), content)
}

// openTSDBPoints appends an object for each field, each behind a comma.
func openTSDBPoints(dst []byte, r *row) []byte {
	var tags []byte
	for _, tag := range r.tags {
		tags = fmt.Appendf(tags, `,"%s":"%s"`, tag[0], tag[1])
	}
	for i, key := range r.keys {
		dst = fmt.Appendf(dst, `,{"metric":"%s.%s","timestamp":%d,"value":%s,"tags":{%s}}`, r.measurement, key, r.time.UnixMilli(), r.values[i], tags[1:])
	}
	return dst
}
