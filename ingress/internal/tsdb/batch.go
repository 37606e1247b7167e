package tsdb

import (
	"context"

	"github.com/weftdb/weft/ingress/internal/appender"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/query/catalog"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

const (
	// namedBytes is how much a batch may hold before its reply names no more bad points.
	namedBytes = 4 << 20
	// About what a bad point that is named, and a metric that was looked up, cost beside their text.
	namedOverhead  = 160
	metricOverhead = 16
)

// batch is the points of one request, in either form. Its write must be closed.
type batch struct {
	ctx     context.Context
	write   *appender.Write
	rules   *opentsdb.Rules
	catalog catalog.Catalog

	knownMetrics    map[string]bool // in strict mode
	held            int             // bytes, for knownMetrics and the reply
	success, failed int
}

func (f *Front) openBatch(ctx context.Context, token string, protocol appender.Protocol) (*batch, error) {
	caller, err := f.Guard.Admit(ctx, token, auth.Write)
	if err != nil {
		return nil, err
	}
	w, err := f.Appender.Open(ctx, caller, appender.Options{Protocol: protocol, Partial: true})
	if err != nil {
		return nil, err
	}
	return &batch{ctx: ctx, write: w, rules: &f.Rules, catalog: f.catalogFor(caller), knownMetrics: map[string]bool{}}, nil
}

// add adds a good point.
func (b *batch) add(series appender.Series, point *gts.Point) error {
	b.write.Add(series, point)
	b.success++
	return b.write.EndLine(b.held)
}

// addToNew checks the series of a text that the cache does not have, and adds a point to it.
// It returns why it refuses the point or, as an error, why the batch cannot go on.
func (b *batch) addToNew(text appender.Text, metric string, tags gts.Labels, point *gts.Point) (*opentsdb.Refusal, error) {
	if refusal := b.rules.CheckSeries(metric, tags); refusal != nil {
		return refusal, nil
	}
	if b.rules.Strict {
		// A name is checked before the Directory is asked, and stays out of the cache unless its metric is known.
		checked, err := b.write.Check(metric, tags)
		if err != nil {
			return opentsdb.Illegal("%v", err), nil
		}
		tags = checked.Labels
		known, err := b.isKnown(metric)
		if err != nil {
			return nil, err
		}
		if !known {
			return opentsdb.UnknownMetric(metric), nil
		}
	}
	series, err := b.write.Remember(text, metric, tags)
	if err != nil {
		return opentsdb.Illegal("%v", err), nil
	}
	return nil, b.add(series, point)
}

// isKnown reports whether a metric is in use or registered. It asks once for each.
func (b *batch) isKnown(metric string) (bool, error) {
	if known, asked := b.knownMetrics[metric]; asked {
		return known, nil
	}
	unknown, err := b.catalog.Unknown(b.ctx, opentsdb.Metrics, []string{metric})
	if err != nil {
		return false, err
	}
	known := len(unknown) == 0
	b.knownMetrics[metric] = known
	b.held += len(metric) + metricOverhead
	return known, nil
}

// refuse counts a bad point, and reports whether the reply has room to name it, with a text of that many bytes.
func (b *batch) refuse(textBytes int) (named bool, err error) {
	b.failed++
	named = b.failed <= opentsdb.MaxLineErrors && b.held < namedBytes
	if named {
		b.held += textBytes + namedOverhead
	}
	return named, b.write.EndLine(b.held)
}

// commit stores the good points. It returns those that the limit on series left out, if any, and counts them as failed.
func (b *batch) commit() (*appender.Excess, error) {
	outcome, err := b.write.Commit()
	if err != nil {
		return nil, err
	}
	if outcome.Excess != nil {
		b.success -= outcome.Excess.Points
		b.failed += outcome.Excess.Points
	}
	return outcome.Excess, nil
}
