package influxdb

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/influx"
	"github.com/weftdb/weft/pkg/gts"
)

// ServeQuery serves /query, for the statements that clients send before they write.
func (f *Front) ServeQuery(reply *api.Reply, r *http.Request) error {
	speak(reply, r)
	params := api.ParamsOf(r)
	caller, err := f.admit(r, params, auth.AnyScope)
	if err != nil {
		return err
	}
	statements, err := influx.ParseQuery(params.String("q"))
	if err != nil {
		return fault.Invalid.Errorf("%w", err)
	}

	if slices.Contains(statements, influx.CreateDatabase) { // there is nothing to create: a database is a label
		if err := caller.Require(auth.Write); err != nil {
			return err
		}
	}
	rows := [][]string{}
	if slices.Contains(statements, influx.ShowDatabases) {
		databases, err := f.databases(r.Context(), caller, params.String("db"))
		if err != nil {
			return err
		}
		for _, database := range databases {
			rows = append(rows, []string{database})
		}
	}

	var results []any
	for i, statement := range statements {
		result := map[string]any{"statement_id": i}
		if statement == influx.ShowDatabases {
			result["series"] = []any{map[string]any{"name": "databases", "columns": []string{"name"}, "values": rows}}
		}
		results = append(results, result)
	}
	return reply.WriteJSON(map[string]any{"results": results})
}

// databases returns, sorted, the databases that the request and its token name, since any can be written to.
// Only a caller who may read also gets those of the stored series.
func (f *Front) databases(ctx context.Context, caller *auth.Caller, named string) ([]string, error) {
	found := map[string]bool{named: true, influx.DatabaseOf(caller.Labels): true}
	if caller.Has(auth.Read) {
		inAnyDatabase := gts.Everything()
		inAnyDatabase.Matchers = []gts.Matcher{{Key: influx.DatabaseLabel, Op: gts.Matches, Value: "(?s).+"}}
		err := f.Querier.For(caller).Find(ctx, query.Matching(inAnyDatabase), func(page []*record.Series) error {
			for _, s := range page {
				found[influx.DatabaseOf(s.Labels)] = true
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	delete(found, "")
	return slices.Sorted(maps.Keys(found)), nil
}
