package scripts

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"path"
	"strconv"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/outside"
)

// rescan is how often the directory is read, and leastPeriod the shortest time between two runs of a script.
const (
	rescan      = time.Second
	leastPeriod = 100 * time.Millisecond
)

// periodOf reads the name of a script's directory: milliseconds, or a duration such as 5m.
func periodOf(file string) (time.Duration, bool) {
	name := path.Base(path.Dir(file))
	if _, err := strconv.ParseUint(name, 10, 64); err == nil {
		name += "ms"
	}
	period, err := time.ParseDuration(name)
	return period, err == nil && period >= leastPeriod
}

// scheduler runs the scripts of a directory, each at the period that its own directory is named for.
type scheduler struct {
	dir    fs.FS
	runner *runner
	topic  *control.Topic
	sealer warpscript.Sealer
	logger *slog.Logger
	now    func() time.Time
	// failing has only scripts that it is running.
	failing failures
}

// run runs the scripts whenever this is the one Egress that should, until ctx ends.
func (x *scheduler) run(ctx context.Context) error { return x.topic.Lead(ctx, "schedule", x.watchDir) }

// watchDir keeps a loop going for each script in the directory, until ctx ends.
func (x *scheduler) watchDir(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	loops := map[string]context.CancelFunc{}
	for {
		files := scriptsIn(x.dir)
		for file := range files {
			if loops[file] == nil {
				life, stop := context.WithCancel(ctx)
				loops[file] = stop
				running.Go(func() { x.repeat(life, file) })
			}
		}
		for file, stop := range loops {
			if !files[file] {
				stop()
				delete(loops, file)
			}
		}
		if !wait.Sleep(ctx, rescan) {
			return
		}
	}
}

// scriptsIn returns the paths of a directory's scripts. What cannot be read is as if it were not there.
func scriptsIn(dir fs.FS) map[string]bool {
	files := map[string]bool{}
	_ = fs.WalkDir(dir, ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && file != "." && entry.Name()[0] == '.': // such as a mounted volume's second copy
			return fs.SkipDir
		case !entry.IsDir() && path.Ext(file) == ".mc2":
			files[file] = true
		}
		return nil
	})
	return files
}

// repeat runs a script at each multiple of its period since 1970, but for those that pass while it runs.
// So an Egress that takes over does not repeat a run of the one before.
func (x *scheduler) repeat(ctx context.Context, file string) {
	defer x.failing.clear(file)
	period, ok := periodOf(file)
	if !ok {
		const misplaced = "a script is not scheduled: its directory must be named for a period of 100ms or more, such as 60000 or 1m"
		x.logger.Error(misplaced, "script", file)
		x.failing.set(file, "never runs: its directory is not named for a period of 100ms or more")
		<-ctx.Done()
		return
	}
	run := scheduledRun{file: file, period: period}
	var chosen time.Time
	for {
		run.at = nextRun(x.now(), period, chosen)
		if !x.sleepUntil(ctx, run.at) {
			return
		}
		var err error
		chosen, err = x.runOnce(ctx, run)
		if ctx.Err() != nil {
			return
		}
		x.runner.countOutcome(bySchedule, err)
		x.failing.note(file, err)
		if err != nil {
			x.logFailure(file, err)
		}
		run.count++
	}
}

// scheduledRun is one run of a script, after count others.
type scheduledRun struct {
	file   string
	period time.Duration
	at     time.Time
	count  int64
}

// nextRun returns the next multiple of the period, unless the last run has chosen a time.
func nextRun(now time.Time, period time.Duration, chosen time.Time) time.Time {
	if chosen.IsZero() {
		return time.Unix(0, (now.UnixNano()/int64(period)+1)*int64(period))
	}
	if earliest := now.Add(leastPeriod); chosen.Before(earliest) {
		return earliest
	}
	return chosen
}

// sleepUntil goes by the wall clock, which may be set meanwhile. It returns false if ctx ends first.
func (x *scheduler) sleepUntil(ctx context.Context, at time.Time) bool {
	for {
		left := at.Sub(x.now())
		if left <= 0 {
			return true
		}
		if !wait.Sleep(ctx, left) {
			return false
		}
	}
}

// runOnce returns the time that the script has chosen for its next run, if it has, even with an error.
func (x *scheduler) runOnce(ctx context.Context, run scheduledRun) (chosen time.Time, err error) {
	if err := x.runner.places.EnterWithoutDeadline(ctx, scheduleApp); err != nil {
		return chosen, err
	}
	defer x.runner.places.Leave(scheduleApp)
	caller := outside.Caller{Admitted: func() bool { return true }, Reschedule: func(next time.Time) { chosen = next }}
	s, share := x.runner.newStack(ctx, scheduleApp, caller)
	defer share.lease.Release()
	// The operator wrote the script, and has chosen the programs and the hosts too.
	s.Capabilities[outside.CallCapability] = ""
	s.Capabilities[outside.RexecCapability] = ""
	s.Variables["runner.periodicity"] = warpscript.SlotOf(run.period.Milliseconds())
	s.Variables["runner.path"] = warpscript.SlotOf(run.file)
	s.Variables["runner.scheduledat"] = warpscript.SlotOf(run.at.UnixMilli())
	s.Variables["runner.execution.count"] = warpscript.SlotOf(run.count)
	s.Variables["runner.nonce"] = warpscript.SlotOf(outside.Nonce(x.sealer, x.now()))

	text, err := fs.ReadFile(x.dir, run.file)
	if err != nil {
		return chosen, err
	}
	if _, err := x.topic.CatchUpPartly(ctx); err != nil { // an Egress that is cut off from the log may have been replaced
		return chosen, err
	}
	err = s.Run(string(text))
	return chosen, err
}

// logFailure says where a scheduled script failed. It leaves out the script's message and section,
// which may quote any value that the script held: names, labels and tokens.
func (x *scheduler) logFailure(file string, err error) {
	const message = "a scheduled script failed"
	var failure *warpscript.Error
	if !errors.As(err, &failure) { // it did not start
		x.logger.Error(message, "script", file, "error", err)
		return
	}
	details := []any{"script", file, "line", failure.Line, "position", failure.Position}
	if failure.Function != "" {
		details = append(details, "function", failure.Function)
	}
	if failure.Inner != "" {
		details = append(details, "at", failure.Inner)
	}
	var kind fault.Kind
	switch {
	case errors.As(failure.Cause, &kind):
		details = append(details, "cause", string(kind))
	case failure.Fatal && failure.Trace == "":
		details = append(details, "cause", "out of time, memory or operations")
	}
	x.logger.Error(message, details...)
}
