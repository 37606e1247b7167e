package compute

import (
	"context"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
)

const (
	// foldBuckets is the most buckets over which a group is folded. Past it, most of them are likely to be empty.
	foldBuckets = 1 << 17
	// tasksPerWave is how many tasks the groups of a wave are shared among, if there are more.
	tasksPerWave = 16
)

// group is one being reduced: its members go into the fold if it has one, or else wait in columns.
type group struct {
	result *Result
	// reading is its series in the current wave, and unread those that are left for later ones.
	reading, unread []int
	fold            *fold
	columns         []gts.Points
}

// foldsOver returns over how many buckets a group can be reduced without keeping its members, or false.
func (p *Plan) foldsOver() (buckets int64, ok bool) {
	d := p.Downsample
	if d == nil || d.Regrid != nil || p.Reducer.Keeps {
		return 0, false
	}
	_, buckets = d.bucketsIn(d.Span)
	return buckets, buckets <= foldBuckets
}

// reduceGroups has some groups take in the members that a wave has read, and takes those out of columns.
func (j *Job) reduceGroups(ctx context.Context, p *Plan, groups []group, columns []*column) error {
	tasks := min(len(groups), tasksPerWave)
	return j.Parallel(ctx, tasks, func(w *Worker, task int) error {
		r := &groupReducer{worker: w, plan: p, read: columns, tally: tally{job: j}}
		r.buckets, r.foldable = p.foldsOver()
		for i := task * len(groups) / tasks; i < (task+1)*len(groups)/tasks; i++ {
			if err := r.reduce(&groups[i]); err != nil {
				return err
			}
		}
		return r.tally.flush()
	})
}

// groupReducer reduces one group after another.
type groupReducer struct {
	worker *Worker
	plan   *Plan
	read   []*column
	// foldable and buckets are the plan's foldsOver.
	foldable bool
	buckets  int64

	tally tally
	shelf shelf
	// work is about how many values it has reduced since the worker last proceeded.
	work int
	// These keep their memory from one group to the next.
	state State
	value [1]float64
	out   gts.Points
}

// reduce takes in the members that a wave has read, and makes the result if they were the last.
func (r *groupReducer) reduce(g *group) error {
	before := len(g.result.Members)
	g.result.Members = r.appendMembers(g.result.Members, g.reading)
	members := g.result.Members[before:]
	var err error
	switch {
	case r.folds(g, members):
		err = r.fold(g, members)
	case len(g.unread) == 0 && before == 0 && len(members) == 1 && r.plan.Downsample != nil:
		err = r.reduceAlone(g, &r.read[members[0]].Points)
	default:
		err = r.merge(g, members)
	}
	for _, series := range g.reading {
		r.read[series] = nil
	}
	return err
}

// appendMembers appends those of some series that are members. It may return the series themselves.
func (r *groupReducer) appendMembers(members, series []int) []int {
	isOutside := func(s int) bool { return !r.read[s].member }
	if members == nil && len(series) > 0 && !slices.ContainsFunc(series, isOutside) {
		return slices.Clip(series)
	}
	for _, s := range series {
		if !isOutside(s) {
			members = append(members, s)
		}
	}
	return members
}

// folds reports whether a group is folded: if it spans waves, or else if that is quicker since it has more members than buckets.
func (r *groupReducer) folds(g *group, members []int) bool {
	return r.foldable && (g.fold != nil || len(g.unread) > 0 || int64(len(members)) > r.buckets)
}

func (r *groupReducer) fold(g *group, members []int) error {
	if g.fold == nil {
		g.fold = newFold(r.plan)
	}
	for _, series := range members {
		c := &r.read[series].Points
		g.fold.add(c)
		if err := r.replace(c.Len(), 0, int(r.buckets)); err != nil {
			return err
		}
	}
	if len(g.unread) > 0 {
		return nil
	}
	g.result.Points = g.fold.result()
	g.fold = nil
	return r.tally.hold(g.result.Points.Len())
}

// reduceAlone gives what Merge does for one column of doubles.
func (r *groupReducer) reduceAlone(g *group, c *gts.Points) error {
	reducer := &r.plan.Reducer
	wanted := c.Within(r.plan.Range)
	r.out.Reset()
	for i, t := range wanted.Times {
		r.value[0] = Float(&wanted, i)
		r.state.Reset()
		reducer.Add(&r.state, r.value[:])
		AppendFloat(&r.out, t, reducer.Result(&r.state))
	}
	g.result.Points = r.shelf.copyOf(&r.out)
	return r.replace(c.Len(), r.out.Len(), c.Len())
}

func (r *groupReducer) merge(g *group, members []int) (err error) {
	g.columns = slices.Grow(g.columns, len(members))
	for _, series := range members {
		g.columns = append(g.columns, r.read[series].Points)
	}
	if len(g.unread) > 0 {
		return nil
	}
	p := r.plan
	g.result.Points, err = Merge(g.columns, p.Range, &p.Reducer, p.Gap, func(points int) error { return r.replace(0, points, checkEvery) })
	if err != nil {
		return err
	}
	dropped := 0
	for i := range g.columns {
		dropped += g.columns[i].Len()
	}
	g.columns = nil
	return r.tally.hold(-dropped)
}

// replace notes that some points have been given up and others made, by some work. Now and then it has the worker proceed.
func (r *groupReducer) replace(dropped, made, work int) error {
	if err := r.tally.hold(made - dropped); err != nil {
		return err
	}
	r.work += blockWork + work
	if r.work < checkEvery {
		return nil
	}
	r.work = 0
	return r.worker.proceed()
}
