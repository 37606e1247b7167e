// Package counted has the writes of scripts, WebSockets and telnet show in a server's metrics and log as requests to the
// endpoints that do the same, so that one alert covers every way to write.
package counted

import (
	"context"
	"iter"
	"time"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

// The names of the endpoints.
const (
	updateEndpoint = "update"
	metaEndpoint   = "meta"
	deleteEndpoint = "delete"
	linesEndpoint  = "opentsdb-lines"
)

// Ingress returns in with each call counted by mux.
func Ingress(in service.Ingress, mux *api.Mux) service.Ingress { return ingress{next: in, mux: mux} }

// StreamingIngress returns in with each call counted by mux.
func StreamingIngress(in service.StreamingIngress, mux *api.Mux) service.StreamingIngress {
	return streamingIngress{Ingress: Ingress(in, mux), next: in, mux: mux}
}

type ingress struct {
	next service.Ingress
	mux  *api.Mux
}

func (c ingress) Update(ctx context.Context, token string, series []service.SeriesPoints) error {
	began := time.Now()
	err := c.next.Update(ctx, token, series)
	c.mux.Count(ctx, updateEndpoint, began, err)
	return err
}

func (c ingress) SetAttributes(ctx context.Context, token string, series []service.SeriesAttributes, merge bool) error {
	began := time.Now()
	err := c.next.SetAttributes(ctx, token, series, merge)
	c.mux.Count(ctx, metaEndpoint, began, err)
	return err
}

func (c ingress) Delete(ctx context.Context, token, selector string, span gts.Span) (int, error) {
	began := time.Now()
	deleted, err := c.next.Delete(ctx, token, selector, span)
	c.mux.Count(ctx, deleteEndpoint, began, err)
	return deleted, err
}

func (c ingress) UpdateLines(ctx context.Context, token string, lines []byte, merge bool) error {
	began := time.Now()
	err := c.next.UpdateLines(ctx, token, lines, merge)
	c.mux.Count(ctx, updateEndpoint, began, err)
	return err
}

func (c ingress) PutLines(ctx context.Context, token string, lines []byte) (service.PutOutcome, error) {
	began := time.Now()
	outcome, err := c.next.PutLines(ctx, token, lines)
	c.mux.Count(ctx, linesEndpoint, began, err)
	return outcome, err
}

type streamingIngress struct {
	service.Ingress
	next service.StreamingIngress
	mux  *api.Mux
}

func (c streamingIngress) UpdateFrom(ctx context.Context, token string, all iter.Seq2[service.SeriesPoints, error]) error {
	began := time.Now()
	err := c.next.UpdateFrom(ctx, token, all)
	c.mux.Count(ctx, updateEndpoint, began, err)
	return err
}

func (c streamingIngress) SetAttributesFrom(
	ctx context.Context, token string, all iter.Seq2[service.SeriesAttributes, error], merge bool,
) error {
	began := time.Now()
	err := c.next.SetAttributesFrom(ctx, token, all, merge)
	c.mux.Count(ctx, metaEndpoint, began, err)
	return err
}
