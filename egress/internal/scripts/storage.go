package scripts

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/warpscript"
)

// The series in a batch, which is one scan.
const (
	smallBatch = 32
	largeBatch = 256
)

// Storage is the deployment as a warpscript.Storage. Each call sees all that was acknowledged before it.
type Storage struct {
	*service.Roles
	Guard *auth.Guard
	// Readers holds *cells.Reader, and Scanners bounds the scans at work.
	Readers  *sync.Pool
	Scanners *semaphore.Weighted
	Ingress  service.Ingress
}

// Inspect implements warpscript.Storage.
func (s *Storage) Inspect(ctx context.Context, token string) (warpscript.Grant, error) {
	c, err := s.Guard.Admit(ctx, token, auth.AnyScope)
	if err != nil {
		return warpscript.Grant{}, err
	}
	return warpscript.Grant{
		App: c.App, Read: c.Has(auth.Read), Write: c.Has(auth.Write), Delete: c.Has(auth.Delete), Labels: c.Labels,
		Issued: c.Issued, Expires: c.Expires, Capabilities: c.Capabilities.Map(),
	}, nil
}

// Seal implements warpscript.Sealer.
func (s *Storage) Seal(purpose string, plain []byte) []byte {
	return s.Ring.Seal(nil, keys.ForScript, plain, []byte(purpose))
}

// Open implements warpscript.Sealer.
func (s *Storage) Open(purpose string, sealed []byte) ([]byte, error) {
	return s.Ring.Open(nil, keys.ForScript, sealed, []byte(purpose))
}

// Find implements warpscript.Storage.
func (s *Storage) Find(ctx context.Context, token string, selector gts.Selector, visit func(warpscript.Metadata) error) error {
	caller, err := s.Guard.Admit(ctx, token, auth.Read)
	if err != nil {
		return err
	}
	q := query.QueryOf(caller)
	q.Selector = selector
	return s.find(ctx, &q, visit)
}

func (s *Storage) find(ctx context.Context, q *service.Query, visit func(warpscript.Metadata) error) error {
	return s.Directory.Find(ctx, q, func(page []*record.Series) (err error) {
		for i := 0; i < len(page) && err == nil; i++ {
			err = visit(warpscript.MetadataOf(&page[i].Series))
		}
		return err
	})
}

// Read implements warpscript.Storage. A script can make up any name, so the Directory says which the token reaches.
func (s *Storage) Read(ctx context.Context, token string, series []warpscript.Metadata, span gts.Span, lazy bool, visit func(int, *gts.Points) (bool, error)) error {
	caller, err := s.Guard.Admit(ctx, token, auth.Read)
	if err != nil {
		return err
	}
	asked, index := make([]keys.ID, 0, len(series)), make(map[keys.ID]int, len(series))
	for i, m := range series {
		if named, err := gts.NewSeries(caller.App, m.Class, slices.Clone(m.Labels), nil); err == nil { // else there can be no such series
			id := s.Ring.ID(&named)
			asked, index[id] = append(asked, id), i
		}
	}
	if len(asked) == 0 {
		return nil
	}
	q := query.QueryOf(caller)
	q.IDs = asked
	ids, err := s.Match(ctx, q)
	if err != nil {
		return err
	}
	workers, batch := 2*runtime.GOMAXPROCS(0), smallBatch
	if !lazy {
		batch = min(max(1+len(ids)/workers, smallBatch), largeBatch)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for some := range slices.Chunk(ids, batch) {
		group.Go(func() error {
			targets, err := service.Targets(ctx, s.Store, s.Layout, caller.Ends, some, span)
			if err != nil {
				return err
			}
			return s.scan(ctx, cells.Read{Targets: targets, Lazy: lazy, Visit: func(i int, block *gts.Points) (bool, error) { return visit(index[some[i]], block) }})
		})
	}
	return group.Wait()
}

func (s *Storage) scan(ctx context.Context, read cells.Read) error {
	if err := s.Scanners.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.Scanners.Release(1)
	reader := s.Readers.Get().(*cells.Reader)
	defer s.Readers.Put(reader)
	return reader.Read(ctx, read)
}
