package directory

import (
	"context"

	"github.com/weftdb/weft/pkg/deploy"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/log"
	"github.com/weftdb/weft/pkg/record"
	"github.com/weftdb/weft/pkg/table"
)

// load reads the checkpoints, then family m, which is therefore at least as new as they are.
func (d *Directory) load(ctx context.Context) (*state, error) {
	checkpoints, err := d.Checkpoints(ctx)
	if err != nil {
		return nil, err
	}
	s := &state{Deployment: d.Deployment, progress: log.NewProgress("the Directory", log.Metadata, d.Layout.Partitions), index: newIndex()}
	for _, c := range checkpoints {
		offset := c[deploy.Directory].Offset
		s.partitions = append(s.partitions, partition{
			applied: offset, committed: offset, ahead: map[keys.ID]int64{},
		})
	}
	all := table.Scan{Family: table.Meta, Ranges: []table.Range{table.Prefix([]byte{keys.KindSeries})}}
	if err := table.Each(ctx, d.Table, all, s.loadCell); err != nil {
		return nil, err
	}
	ends, err := d.Log.Ends(ctx)
	if err != nil {
		return nil, err
	}
	s.loadedEnds = ends[log.Metadata]
	s.retired, s.retire = context.WithCancel(ctx)
	d.loads.Inc()
	return s, nil
}

func (s *state) loadCell(c table.Cell) error {
	id, _, err := keys.ParseRow(c.Row)
	if err != nil {
		return err
	}
	p := &s.partitions[s.Layout.Partition(id)]
	if c.Version >= s.Layout.Delta(p.applied) {
		p.ahead[id] = c.Version.Offset()
	}
	if len(c.Value) == 0 {
		return nil
	}
	series, err := record.OpenSeries(s.Ring, &c)
	if err == nil {
		s.index.add(series)
		p.series++
	}
	return err
}
