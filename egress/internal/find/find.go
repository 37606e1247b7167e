package find

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/weftdb/weft/egress/internal/choice"
	"github.com/weftdb/weft/egress/internal/gate"
	"github.com/weftdb/weft/egress/internal/stream"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

// textBytes is the size at which the text of a listing is sent.
const textBytes = 32 << 10

// find serves /api/v0/find.
func (f *Front) find(reply *api.Reply, r *http.Request) error {
	p := api.ParamsOf(r)
	caller, err := gate.Admit(f.Guard, r, p)
	if errors.Is(err, fault.Forbidden) {
		return fmt.Errorf("%s %w", refusalOf(gate.TokenOf(r, p)), err)
	}
	if err != nil {
		return err
	}
	chosen := choice.Of(p, f.Querier.For(caller))
	limit := p.Int("limit", -1)
	if !p.Has("gcount") {
		chosen.Filter.Count = limit
	}
	list := listing{format: p.String("format"), showAttributes: p.Flag("showattr"), showUUID: p.Flag("showuuid")}
	reply.ShowErrors = stream.ShowsErrors(p)
	if err := p.Err(); err != nil {
		return err
	}
	ctx, pass, err := f.Searches.Enter(r.Context(), caller.App, 0)
	if err != nil {
		return err
	}
	defer pass.Leave()

	switch list.format {
	case "count":
		count, err := chosen.Count(ctx)
		if err != nil {
			return err
		}
		return reply.WriteJSON(count)
	case "json":
		reply.Start(r, api.JSON)
		return list.write(ctx, reply, chosen, "[\n", "\n]\n")
	default:
		reply.Start(r, api.Text)
		return list.write(ctx, reply, chosen, "", "")
	}
}

// refusalOf returns how Warp 10 words a refused token at this endpoint.
func refusalOf(token string) string {
	if token == "" {
		return "Missing token."
	}
	return "Missing or invalid token."
}

// listing lays out the series of one reply.
type listing struct {
	format                   string
	showAttributes, showUUID bool
	// separator goes before the next series in JSON.
	separator string
}

func (l *listing) write(ctx context.Context, w io.Writer, chosen *choice.Choice, opening, closing string) error {
	text := []byte(opening)
	err := chosen.EachPage(ctx, func(page []*record.Series) error {
		for _, s := range page {
			text = l.appendSeries(text, s)
			if len(text) < textBytes {
				continue
			}
			if _, err := w.Write(text); err != nil {
				return err
			}
			text = text[:0]
		}
		return nil
	})
	if err != nil {
		return err
	}
	_, err = w.Write(append(text, closing...))
	return err
}

func (l *listing) appendSeries(dst []byte, listed *record.Series) []byte {
	s := listed.Series
	if l.showUUID {
		s.Attributes = s.Attributes.With(gts.Label{Key: ".uuid", Value: listed.ID.String()})
	}
	switch l.format {
	case "json":
		dst = append(dst, l.separator...)
		l.separator = ",\n"
		dst = s.AppendJSONFields(append(dst, '{'))
		return append(dst, '}')
	case "warpscript", "clearwarpscript":
		return appendScript(dst, &s)
	default:
		return append(s.AppendText(dst, l.showAttributes), '\n')
	}
}

// appendScript appends a line of WarpScript that pushes the series, empty. Names are only ever inside string literals.
func appendScript(dst []byte, s *gts.Series) []byte {
	dst = append(dst, "NEWGTS "...)
	dst = appendLiteral(dst, s.Class)
	dst = append(dst, "RENAME "...)
	dst = appendMap(dst, s.ShownLabels())
	dst = append(dst, "RELABEL "...)
	dst = appendMap(dst, s.Attributes)
	return append(dst, "SETATTRIBUTES\n"...)
}

func appendMap(dst []byte, pairs gts.Labels) []byte {
	dst = append(dst, "{ "...)
	for _, pair := range pairs {
		dst = appendLiteral(dst, pair.Key)
		dst = appendLiteral(dst, pair.Value)
	}
	return append(dst, "} "...)
}

func appendLiteral(dst []byte, text string) []byte {
	dst = gts.AppendEscaped(append(dst, '\''), text)
	return append(dst, "' "...)
}
