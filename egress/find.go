package egress

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

// find serves /api/v0/find.
func (e *Egress) find(reply *api.Reply, r *http.Request) error {
	p := api.ParamsOf(r)
	caller, err := e.admit(r, p)
	if errors.Is(err, fault.Forbidden) { // Warp 10 words these differently here
		if tokenOf(r, p) == "" {
			return fmt.Errorf("%s %w", "Missing token.", err)
		}
		return fmt.Errorf("%s %w", "Missing or invalid token.", err)
	} else if err != nil {
		return err
	}
	chosen := e.choose(p, caller)
	if limit := p.Int("limit", -1); !p.Has("gcount") {
		chosen.query.Count = limit
	}
	format, showAttributes, showUUID := p.String("format"), p.Flag("showattr"), p.Flag("showuuid")
	reply.ShowErrors = showsErrors(p)
	if p.Err() != nil {
		return p.Err()
	}
	if format == "count" {
		count, err := chosen.count(r.Context())
		if err != nil {
			return err
		}
		return reply.WriteJSON(count)
	}

	var text []byte
	if reply.Start(r, api.Text); format == "json" {
		reply.Start(r, api.JSON)
		text = append(text, "[\n"...)
	}
	separator := ""
	err = chosen.eachPage(r.Context(), func(page []*record.Series) error {
		for _, listed := range page {
			s := listed.Series
			if showUUID {
				s.Attributes = s.Attributes.With(gts.Label{Key: ".uuid", Value: listed.ID.String()})
			}
			switch format {
			case "json":
				text, separator = append(s.AppendJSONFields(append(append(text, separator...), '{')), '}'), ",\n"
			case "warpscript", "clearwarpscript":
				text = appendScript(text, &s)
			default:
				text = append(s.AppendText(text, showAttributes), '\n')
			}
		}
		_, err := reply.Write(text)
		text = text[:0]
		return err
	})
	if err == nil && format == "json" {
		_, err = reply.Write(append(text, "\n]\n"...))
	}
	return err
}

// appendScript appends a line of WarpScript that pushes the series, empty. Names are only ever inside string literals.
func appendScript(dst []byte, s *gts.Series) []byte {
	quoted := func(text string) { dst = append(gts.AppendEscaped(append(dst, '\''), text), "' "...) }
	pairs := func(labels gts.Labels, function string) {
		dst = append(dst, "{ "...)
		for _, l := range labels {
			quoted(l.Key)
			quoted(l.Value)
		}
		dst = append(append(dst, "} "...), function...)
	}
	dst = append(dst, "NEWGTS "...)
	quoted(s.Class)
	dst = append(dst, "RENAME "...)
	pairs(s.ShownLabels(), "RELABEL ")
	pairs(s.Attributes, "SETATTRIBUTES\n")
	return dst
}
