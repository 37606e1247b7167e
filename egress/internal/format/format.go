// Package format lays out the points of a fetch. A Format describes a whole reply, and makes a Writer for each batch of
// its series, so that batches can be laid out at the same time. A Writer appends to an Output, which hands on chunks.
package format

import (
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

// Writer takes series one after another: for each, Begin, any number of points and End. A series without points leaves
// no trace. After an error it must not be used again. It is for one goroutine.
type Writer interface {
	// Begin starts a series, which must not change afterwards.
	Begin(s *record.Series)
	// Point takes a point that is valid during the call.
	Point(p *gts.Point) error
	End() error
	// Flush follows the last series, and puts all that is held back in the Output.
	Flush() error
}

// BlockWriter is a Writer that is faster when it is given many points at once.
type BlockWriter interface {
	Writer
	// Block is Point for each of some points, from the last backwards.
	Block(ps gts.Points) error
}

// Format is the layout of one reply.
type Format struct {
	ContentType string
	// Opening and Closing go around the reply.
	Opening, Closing string
	// Separator is what a Writer puts before each series. The reply must leave out the first.
	Separator string
	// ErrorNote is for api.Reply. It is nil if the format has comments.
	ErrorNote func(dst []byte, cause string) []byte
	// NewWriter is safe for concurrent use.
	NewWriter func(*Output) Writer
}

// Of returns the format that a request asks for, and leaves its errors in p. It does not know CSV, whose columns depend
// on the series: see WantsCSV.
func Of(p *api.Params) Format {
	showAttributes := p.Flag("showattr")
	switch p.String("format") {
	case "fulltext":
		return fullText(showAttributes).format()
	case "exact":
		return exactText(showAttributes).format()
	case "tsv":
		return tsv().format()
	case "fulltsv":
		return fullTSV().format()
	case "null":
		return nullText().format()
	case "json":
		return jsonFormat()
	case "arrow":
		return arrowFormat()
	case "raw":
		return rawPacking().format()
	case "wrapper":
		return wrapperPacking().format()
	case "pack":
		return valuePacking(p).format()
	default:
		return shortText(showAttributes).format()
	}
}

// WantsCSV reports whether a request asks for the format that CSV returns.
func WantsCSV(p *api.Params) bool { return p.String("format") == "csv" }
