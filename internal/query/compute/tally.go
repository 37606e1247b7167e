package compute

// tallyPoints is the most points that a tally keeps from its job.
const tallyPoints = 1024

// tally gathers small changes to what a job holds, so that workers seldom meet at its counters. It is for one goroutine,
// and must be flushed.
type tally struct {
	job    *Job
	untold int
}

// hold is Job.Hold. The smaller the job's limit, the sooner it is told.
func (t *tally) hold(points int) error {
	t.untold += points
	if int64(t.untold) < min(tallyPoints, t.job.engine.limits.Points/tallyPoints) {
		return nil
	}
	return t.flush()
}

func (t *tally) flush() error {
	points := t.untold
	t.untold = 0
	return t.job.Hold(points)
}
