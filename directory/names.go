package directory

import (
	"context"
	"strings"

	"github.com/weftdb/weft/directory/internal/index"
	"github.com/weftdb/weft/internal/cluster/service"
)

// Names implements service.Directory.
func (d *Directory) Names(ctx context.Context, q *service.NameQuery) ([]string, error) {
	r, err := d.follower.caughtUp(ctx, q.MetadataEnds)
	if err != nil {
		return nil, err
	}
	release, err := r.recall(ctx, everySeries(), true)
	if err != nil {
		return nil, err
	}
	defer release()

	first := firstNames{prefix: q.Prefix, except: q.Except, limit: q.Limit}
	find := r.index.LabelKeys
	switch q.Of {
	case service.Classes:
		find = r.index.Classes
	case service.LabelValues:
		find = r.index.LabelValues
	}
	lease := d.memory.Lease(ctx, q.App)
	defer lease.Release()
	err = find(ctx, r.access(lease), &index.NameQuery{App: q.App, Scope: q.Scope, Among: q.Among, Wants: first.wants, Found: first.add})
	if err != nil {
		return nil, err
	}
	return service.FirstNames(first.names, q.Limit), nil
}

// firstNames keeps, of the names that it is given, at least those that sort first, and no more than twice its limit.
type firstNames struct {
	prefix, except string
	limit          int

	names []string
	// bound, once limit names are known, is the last of them.
	bound string
}

func (f *firstNames) wants(name string) bool {
	switch {
	case !strings.HasPrefix(name, f.prefix):
		return false
	case f.except != "" && strings.HasPrefix(name, f.except):
		return false
	default:
		return f.bound == "" || name < f.bound
	}
}

func (f *firstNames) add(name string) {
	f.names = append(f.names, name)
	if f.limit <= 0 || len(f.names) <= 2*f.limit {
		return
	}
	f.names = service.FirstNames(f.names, f.limit)
	if len(f.names) == f.limit {
		f.bound = f.names[f.limit-1]
	}
}
