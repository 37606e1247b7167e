package splits

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftdb/weft/egress/internal/format"
	"github.com/weftdb/weft/egress/internal/gate"
	"github.com/weftdb/weft/egress/internal/scripts"
	"github.com/weftdb/weft/egress/internal/stream"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/sample"
	"github.com/weftdb/weft/internal/query/split"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// maxSplitsBytes bounds the body of /sfetch.
const maxSplitsBytes = 16 << 20

// What a split takes beside its token and its ids, and what an id takes.
const (
	splitBytes = 128
	idBytes    = 16
)

// Fetcher serves /api/v0/sfetch. It is safe for concurrent use.
type Fetcher struct {
	Guard    *auth.Guard
	Querier  *query.Querier
	Streamer *stream.Streamer
	Scripts  *scripts.Scripts
	Memory   *memory.Pool
	Ring     *keys.Ring
	Now      func() time.Time
}

// Mount adds the endpoint.
func (f *Fetcher) Mount(mux *api.Mux) { mux.Route("sfetch", f.sfetch, "/api/v0/sfetch") }

func (f *Fetcher) sfetch(reply *api.Reply, r *http.Request) error {
	p := paramsOf(r)
	options := stream.OptionsOf(p)
	shape := &stream.Shape{Format: format.Of(p)}
	script := p.String("macro")
	eventual := gate.IsEventual(p)
	if format.WantsCSV(p) {
		p.Fail("Splits cannot be read as CSV, whose columns depend on all the series.")
	}
	reply.ShowErrors = p.Flag("showerrors")
	if err := p.Err(); err != nil {
		return err
	}
	var splits []*split.Split
	views := map[string]query.View{} // by token
	// The work counts against the app of the first split.
	lease := new(memory.Lease)
	defer func() { lease.Release() }()
	err := f.eachSplit(r, func(s *split.Split) error {
		if _, admitted := views[s.Token]; !admitted {
			caller, err := gate.AdmitToken(r.Context(), f.Guard, s.Token, eventual)
			if err != nil {
				return err
			}
			views[s.Token] = f.Querier.For(caller)
		}
		if err := checkOptions(options, s, script != ""); err != nil {
			return err
		}
		if len(splits) == 0 {
			lease = f.Memory.Lease(r.Context(), views[s.Token].App())
		}
		splits = append(splits, s)
		return lease.Grow(r.Context(), splitBytes+int64(len(s.Token))+idBytes*int64(len(s.IDs)))
	})
	if err != nil {
		return err
	}
	if len(splits) == 0 {
		return fault.Invalid.Errorf("The body has no split. POST lines from /api/v0/splits.")
	}
	if script != "" {
		macro, err := f.Scripts.NewMacro(r, script)
		if err != nil {
			return err
		}
		shape.Macro = macro
	}
	app := views[splits[0].Token].App()
	return f.Streamer.Reply(reply, r.WithContext(lease.Attach(r.Context())), app, shape, func(ctx context.Context, visit func(stream.Page) error) error {
		for _, s := range splits {
			if err := eachPage(ctx, views[s.Token], s, *options, visit); err != nil {
				return err
			}
		}
		return nil
	})
}

// eachPage visits those of a split's series that are still listed: one may have been erased since it was made.
func eachPage(ctx context.Context, view query.View, s *split.Split, options sample.Options, visit func(stream.Page) error) error {
	options.Span = options.Span.Intersect(s.Span)
	return view.Find(ctx, query.Among(s.IDs), func(series []*record.Series) error {
		return visit(stream.Page{View: view, Series: series, Options: &options})
	})
}

// paramsOf returns the parameters in the address, then those in Warp 10's headers, then the defaults. The body is never a form.
func paramsOf(r *http.Request) *api.Params {
	added := url.Values{"format": {"wrapper"}, "showerrors": {""}}
	addHeader := func(name, header string) {
		if values := r.Header.Values("X-Warp10-" + header); len(values) > 0 {
			added[name] = values
		}
	}
	for name := range strings.FieldsSeq("start stop now end timespan count skip step timestep sample dedup showerrors") {
		addHeader(name, name)
	}
	addHeader("boundary.pre", "preboundary")
	addHeader("boundary.post", "postboundary")

	given := api.AddressParamsOf(r)
	hasAny := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return given.Has(name) || added.Has(name) })
	}
	if !hasAny("timespan", "start") {
		added.Set("start", strconv.FormatInt(math.MinInt64, 10))
	}
	if !hasAny("timespan", "end", "stop", "now") {
		added.Set("end", strconv.FormatInt(math.MaxInt64, 10))
	}
	return api.AddressParamsOf(&http.Request{URL: &url.URL{RawQuery: r.URL.RawQuery + "&" + added.Encode()}})
}

// eachSplit visits the lines of the body, each of which is a split, or ends in one as those of /splits do.
func (f *Fetcher) eachSplit(r *http.Request, visit func(*split.Split) error) error {
	body, err := api.Body(r, maxSplitsBytes)
	if err != nil {
		return err
	}
	lines := gts.NewLines(body, r.ContentLength)
	for lines.Next() {
		line := lines.Text()
		s, err := split.Open(f.Ring, line[bytes.LastIndexByte(line, ' ')+1:], f.Now())
		if err != nil {
			return fmt.Errorf("line %d: %w", lines.Number(), err)
		}
		if err := visit(s); err != nil {
			return err
		}
	}
	return lines.Err()
}

// checkOptions refuses what would give, split by split, another result than one fetch does.
func checkOptions(o *sample.Options, s *split.Split, hasMacro bool) error {
	if (o.Pre > 0 || o.Post > 0) && s.Span != gts.AllTime() {
		return fault.Invalid.Errorf("A boundary lies outside the range of these splits. Ask for splits without 'start' and 'end'.")
	}
	if s.Partial && (hasMacro || needsWholeSeries(o)) {
		return fault.Invalid.Errorf("A split holds only part of a series, and count, skip, step, timestep, dedup and macro need all of it. " +
			"Ask for splits with 'whole'.")
	}
	return nil
}

// needsWholeSeries reports whether the options pick a point by those that came before it.
func needsWholeSeries(o *sample.Options) bool {
	switch {
	case o.Count != math.MaxInt64, o.Skip > 0, o.Step > 1, o.Timestep > 1, o.Dedup:
		return true
	default:
		return false
	}
}
