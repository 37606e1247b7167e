package egress

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/weftdb/weft/egress/internal/scripts"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/split"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

// maxSplitsBytes bounds the body of /sfetch.
const maxSplitsBytes = 16 << 20

// sfetch serves /api/v0/sfetch.
func (e *Egress) sfetch(x *scripts.Scripts, reply *api.Reply, r *http.Request) error {
	p := splitParams(r)
	asked := fetching{Egress: e, options: optionsOf(p), format: formatOf(p)}
	script, eventual := p.String("macro"), isEventual(p)
	if asked.format.columns != nil {
		p.Fail("Splits cannot be read as CSV, whose columns depend on all the series.")
	}
	if reply.ShowErrors = p.Flag("showerrors"); p.Err() != nil {
		return p.Err()
	}
	splits, err := e.readSplits(r)
	if err != nil {
		return err
	}
	callers := map[string]*auth.Caller{}
	for _, s := range splits {
		if callers[s.Token] == nil {
			if callers[s.Token], err = e.admitToken(r.Context(), s.Token, eventual); err != nil {
				return err
			}
		}
		if err := asked.suits(s, script != ""); err != nil {
			return err
		}
	}
	if script != "" {
		if asked.macro, err = x.NewMacro(r, script); err != nil {
			return err
		}
	}
	return asked.stream(reply, r, func(ctx context.Context, visit func(*fetching, []*record.Series) error) error {
		for _, s := range splits {
			f := asked
			f.caller, f.options = callers[s.Token], new(*asked.options)
			f.options.Span = f.options.Span.Intersect(s.Span)
			q := query.QueryOf(f.caller) // a series may have been erased since
			q.IDs = s.IDs
			if err := e.directory.Find(ctx, &q, func(page []*record.Series) error { return visit(&f, page) }); err != nil {
				return err
			}
		}
		return nil
	})
}

// splitParams returns the parameters in the address, then those in Warp 10's headers, then the defaults. The body is never a form.
func splitParams(r *http.Request) *api.Params {
	bare := &http.Request{URL: &url.URL{RawQuery: r.URL.RawQuery}}
	given, added := api.ParamsOf(bare), url.Values{"format": {"wrapper"}, "showerrors": {""}}
	for _, name := range []string{"start", "stop", "now", "end", "timespan", "count", "skip", "step", "timestep", "sample", "dedup", "showerrors", "boundary.pre", "boundary.post"} {
		header := name
		if side, ok := strings.CutPrefix(name, "boundary."); ok {
			header = side + "boundary"
		}
		if values := r.Header.Values("X-Warp10-" + header); len(values) > 0 {
			added[name] = values
		}
	}
	has := func(name string) bool { return given.Has(name) || added.Has(name) }
	if !has("timespan") && !has("start") {
		added.Set("start", strconv.FormatInt(math.MinInt64, 10))
	}
	if !has("timespan") && !has("end") && !has("stop") && !has("now") {
		added.Set("end", strconv.FormatInt(math.MaxInt64, 10))
	}
	bare.URL.RawQuery += "&" + added.Encode()
	return api.ParamsOf(bare)
}

// readSplits takes lines that are a split, or end in one as those of /splits do.
func (e *Egress) readSplits(r *http.Request) (splits []*split.Split, err error) {
	body, err := api.Body(r, maxSplitsBytes)
	if err != nil {
		return nil, err
	}
	lines := gts.NewLines(body, r.ContentLength)
	for lines.Next() {
		s, err := split.Open(e.Ring, lines.Text()[bytes.LastIndexByte(lines.Text(), ' ')+1:])
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", lines.Number(), err)
		}
		splits = append(splits, s)
	}
	if lines.Err() == nil && len(splits) == 0 {
		return nil, fault.Invalid.Errorf("The body has no split. POST lines from /api/v0/splits.")
	}
	return splits, lines.Err()
}

// suits refuses what would give, split by split, another result than one fetch does.
func (f *fetching) suits(s *split.Split, macro bool) error {
	o := f.options
	if (o.Pre > 0 || o.Post > 0) && s.Span != gts.AllTime() {
		return fault.Invalid.Errorf("A boundary lies outside the range of these splits. Ask for splits without 'start' and 'end'.")
	} else if s.Partial && (macro || o.Count != math.MaxInt64 || o.Skip > 0 || o.Step > 1 || o.Timestep > 1 || o.Dedup) {
		return fault.Invalid.Errorf("A split holds only part of a series, and count, skip, step, timestep, dedup and macro need all of it. Ask for splits with 'whole'.")
	}
	return nil
}
