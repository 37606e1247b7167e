package egress

import (
	"math/rand/v2"
	"strconv"

	"github.com/weftdb/weft/internal/files/exporter"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/arrow"
	"github.com/weftdb/weft/pkg/gts"
)

// format lays out a fetch. Its functions append to dst.
type format struct {
	contentType string
	// name returns the text that point is given for a series.
	name  func(s *record.Series) []byte
	point func(dst, name []byte, p *gts.Point, first bool) []byte
	// affixes, if set, says how point writes a plain number that is not the first of its series.
	affixes func(name []byte) gts.Affixes
	// opening and closing go around the reply; before and after around each series with points.
	// The first series has no before.
	opening, before, after, closing string
	// packing, if set, takes the place of name and point.
	packing *packing
	// arrow says that points become the rows of Arrow batches instead.
	arrow bool
	// columns, if set, says that they become rows of CSV.
	columns *exporter.Columns
}

func formatOf(p *api.Params) *format {
	showAttributes := p.Flag("showattr")
	f := &format{contentType: api.Text, name: func(s *record.Series) []byte { return s.AppendText(nil, showAttributes) }}
	switch p.String("format") {
	case "fulltext":
		f.point = func(dst, name []byte, p *gts.Point, _ bool) []byte { return p.AppendLine(dst, name) }
		f.affixes = func(name []byte) gts.Affixes { return affixes("", "// "+string(name)+" ", "\n") }
	case "exact":
		f.point = func(dst, name []byte, p *gts.Point, first bool) []byte {
			if !first {
				name = nil
			}
			return p.AppendExactLine(dst, name)
		}
	case "tsv":
		f.affixes = func([]byte) gts.Affixes { return affixes("", "\t\t\t\t", "\n") }
		f.name = func(s *record.Series) []byte { return append(s.AppendText([]byte("# "), true), '\n') }
		f.point = func(dst, name []byte, p *gts.Point, first bool) []byte {
			if first {
				dst = append(dst, name...)
			}
			return p.AppendTSV(dst)
		}
	case "fulltsv":
		f.affixes = func(name []byte) gts.Affixes { return affixes(string(name), "\t\t\t\t", "\n") }
		f.name = func(s *record.Series) []byte {
			name := s.ShownLabels().AppendText(append(gts.AppendEscaped(nil, s.Class), '\t'))
			return append(s.Attributes.AppendText(append(name, '\t')), '\t')
		}
		f.point = func(dst, name []byte, p *gts.Point, _ bool) []byte { return p.AppendTSV(append(dst, name...)) }
	case "json":
		return jsonFormat()
	case "arrow":
		return &format{contentType: arrow.ContentType, opening: string(arrow.AppendSchema(nil)), closing: arrow.End, arrow: true}
	case "csv":
		return &format{contentType: "text/csv; charset=utf-8", columns: new(exporter.Columns)}
	case "null":
		f.point = func(dst, _ []byte, _ *gts.Point, _ bool) []byte { return dst }
	case "raw":
		f.packing = rawPacking()
	case "wrapper":
		f.packing = wrapperPacking()
	case "pack":
		f.packing = valuePacking(p)
	default:
		f.affixes = func([]byte) gts.Affixes { return affixes("=", "// ", "\n") }
		f.point = func(dst, name []byte, p *gts.Point, first bool) []byte {
			if !first {
				name = nil
			}
			return p.AppendLine(dst, name)
		}
	}
	return f
}

func affixes(before, between, after string) gts.Affixes {
	return gts.Affixes{Before: []byte(before), Between: []byte(between), After: []byte(after)}
}

func jsonFormat() *format {
	mask := rand.Uint64()
	return &format{
		contentType: api.JSON, opening: "[", before: ",", after: "]}", closing: "]",
		affixes: func([]byte) gts.Affixes { return affixes(",[", ",", "]") },
		name: func(s *record.Series) []byte {
			name := append(s.AppendJSONFields([]byte("{")), `,"i":"`...)
			return append(strconv.AppendUint(name, (s.ID.Class^s.ID.Labels^mask)>>1, 10), `","v":[`...)
		},
		point: func(dst, name []byte, p *gts.Point, first bool) []byte {
			if first {
				return p.AppendJSON(append(dst, name...))
			}
			return p.AppendJSON(append(dst, ','))
		},
	}
}
