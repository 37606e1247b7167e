package scripts

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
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

// runSchedule keeps a loop going for each script in the directory.
func (x *Scripts) runSchedule(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	dir, loops := os.DirFS(x.config.ScheduleDir), map[string]context.CancelFunc{}
	for ok := true; ok; ok = wait.Sleep(ctx, rescan) {
		gone := maps.Clone(loops)
		_ = fs.WalkDir(dir, ".", func(file string, entry fs.DirEntry, err error) error { // what cannot be read is as if it were not there
			if err == nil && entry.IsDir() && file != "." && entry.Name()[0] == '.' { // such as a mounted volume's second copy
				return fs.SkipDir
			} else if delete(gone, file); err != nil || entry.IsDir() || path.Ext(file) != ".mc2" || loops[file] != nil {
				return nil
			}
			var life context.Context
			life, loops[file] = context.WithCancel(ctx)
			if period, ok := periodOf(file); ok {
				running.Go(func() { x.repeat(life, dir, file, period) })
			} else {
				x.Logger.Error("a script is not scheduled: its directory must be named for a period of 100ms or more, such as 60000 or 1m", "script", file)
			}
			return nil
		})
		for file, stop := range gone {
			stop()
			delete(loops, file)
		}
	}
}

// repeat runs a script at each multiple of its period since 1970, but for those that pass while it runs.
// So an Egress that takes over does not repeat a run of the one before.
func (x *Scripts) repeat(ctx context.Context, dir fs.FS, file string, period time.Duration) {
	var chosen time.Time
	for count := int64(0); ; count++ {
		at := time.Unix(0, (time.Now().UnixNano()/int64(period)+1)*int64(period))
		if !chosen.IsZero() {
			at, chosen = slices.MaxFunc([]time.Time{chosen, time.Now().Add(leastPeriod)}, time.Time.Compare), time.Time{}
		}
		for time.Until(at) > 0 { // by the wall clock, which may be set meanwhile
			if !wait.Sleep(ctx, time.Until(at)) {
				return
			}
		}
		s := warpscript.NewStack(ctx, &x.env)
		x.reach.Attach(s, outside.Caller{Admitted: func() bool { return true }, Reschedule: func(next time.Time) { chosen = next }})
		// The operator wrote the script, and has chosen the programs and the hosts too.
		s.Capabilities[outside.CallCapability] = ""
		s.Capabilities[outside.RexecCapability] = ""
		for name, v := range map[string]any{
			"periodicity": period.Milliseconds(), "path": file, "scheduledat": at.UnixMilli(), "execution.count": count, "nonce": outside.Nonce(x.Storage, time.Now()),
		} {
			s.Variables["runner."+name] = warpscript.SlotOf(v)
		}
		err := x.runFile(ctx, s, dir, file)
		if ctx.Err() != nil {
			return
		}
		x.note("schedule", err)
		if err != nil {
			x.logFailure(file, err)
		}
	}
}

// logFailure says where a scheduled script failed. It leaves out the script's message and section,
// which may quote any value that the script held: names, labels and tokens.
func (x *Scripts) logFailure(file string, err error) {
	const message = "a scheduled script failed"
	var failure *warpscript.Error
	if !errors.As(err, &failure) { // it did not start
		x.Logger.Error(message, "script", file, "error", err)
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
	x.Logger.Error(message, details...)
}

func (x *Scripts) runFile(ctx context.Context, s *warpscript.Stack, dir fs.FS, file string) error {
	leave, err := x.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	text, err := fs.ReadFile(dir, file)
	if err == nil {
		_, err = x.Guard.CatchUp(ctx) // an Egress that is cut off from the log may have been replaced
	}
	if err != nil {
		return err
	}
	return s.Run(string(text))
}
