package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/pkg/client"
)

const (
	// defaultCaseShare lets a saturated cluster keep nine tenths of its ingest rate while it takes the cases of a file.
	defaultCaseShare = 0.25
	// manyCases is the number of receipts from which listing all of the app's costs less than asking after each.
	manyCases = 50
)

// errNotSent is the outcome of the cases that come after a failure which they would meet too.
var errNotSent = errors.New("not sent")

func (a *app) eraseFile(cmd *cobra.Command, c *client.Client, e *erasing) error {
	if !pace.IsShare(e.share) {
		return errors.New("--share must be above 0 and at most 1")
	}
	cases, err := readCaseFile(cmd, e.file, "start", "end", "ref")
	if err != nil {
		return err
	}
	for i := range cases {
		r := &cases[i].request
		r.Block = r.Block || e.request.Block
		r.Attributes = r.Attributes || e.request.Attributes
		r.All = r.All || e.request.All
	}
	ctx := cmd.Context()
	pacer := pace.Always(e.share)
	if e.request.DryRun {
		previews, failures := eachCase(ctx, a, pacer, "looking", cases, c.Preview)
		return printOutcomes(a, cases, previews, failures)
	}
	if !e.yes {
		if err := a.askToEraseAll(ctx, c, pacer, cases); err != nil {
			return err
		}
	}

	receipts, failures := eachCase(ctx, a, pacer, "erasing", cases, c.Erase)
	for i, r := range receipts {
		if r.Warning != "" {
			a.notef("Warning: %s: %s.\n", cases[i].place(), r.Warning)
		}
	}
	var unfinished error
	if e.wait {
		unfinished = a.awaitAllPurged(ctx, c, receipts, failures)
	}
	return errors.Join(printOutcomes(a, cases, receipts, failures), unfinished)
}

// eachCase makes a call for each case in turn, and returns its answer and its error. It goes on after a case that is refused for
// what it asks. After any other failure it sends no more.
func eachCase[T any](
	ctx context.Context, a *app, pacer *pace.Pacer, doing string, cases []filedCase,
	call func(context.Context, client.ErasureRequest) (T, error),
) ([]T, []error) {
	bar := a.progress(doing, int64(len(cases)), true)
	defer bar.Close()
	answers := make([]T, len(cases))
	failures := slices.Repeat([]error{errNotSent}, len(cases))
	for i := range cases {
		err := pacer.Do(ctx, func() error {
			answers[i], failures[i] = call(ctx, cases[i].request)
			return failures[i]
		})
		if err != nil && !isCaseRefused(err) {
			break
		}
		_ = bar.Add(1) // it is only shown
	}
	return answers, failures
}

func isCaseRefused(err error) bool {
	var refusal *client.Error
	return errors.As(err, &refusal) && (refusal.Status == http.StatusBadRequest || refusal.Status == http.StatusConflict)
}

// printOutcomes prints a line for each case that got its answer, and fails if any did not.
func printOutcomes[T any](a *app, cases []filedCase, answers []T, failures []error) error {
	for i, answer := range answers {
		if failures[i] != nil {
			continue
		}
		if err := a.printLine(answer); err != nil {
			return err
		}
	}
	return a.noteFailures(cases, failures)
}

// noteFailures names each case that has failed, and fails if there is one.
func (a *app) noteFailures(cases []filedCase, failures []error) error {
	failed, unsent := 0, 0
	for i, err := range failures {
		switch {
		case errors.Is(err, errNotSent):
			unsent++
		case err != nil:
			failed++
			a.notef("%s: %v\n", cases[i].place(), err)
		}
	}
	switch {
	case unsent > 0:
		return fmt.Errorf("%d of %d cases failed, and %d more were not sent", failed, len(cases), unsent)
	case failed > 0:
		return fmt.Errorf("%d of %d cases failed", failed, len(cases))
	default:
		return nil
	}
}

// askToEraseAll shows what the cases match, and fails unless the user agrees.
func (a *app) askToEraseAll(ctx context.Context, c *client.Client, pacer *pace.Pacer, cases []filedCase) error {
	previews, failures := eachCase(ctx, a, pacer, "looking", cases, c.Preview)
	if err := a.noteFailures(cases, failures); err != nil {
		return fmt.Errorf("nothing was erased: %w", err)
	}
	var series, points int64
	for i, p := range previews {
		if p.Held != "" {
			a.notef("Warning: %s will be refused: %s.\n", cases[i].place(), p.Held)
			continue
		}
		series += p.Series
		points += p.Points
		if p.Warning != "" {
			a.notef("Warning: %s: %s.\n", cases[i].place(), p.Warning)
		}
		if p.All && !cases[i].request.All {
			return fmt.Errorf(`nothing was erased: %s: %s; if that is meant, give the case "all": true`, cases[i].place(), p.Wide)
		}
	}
	a.notef("%s series with %s points match, in %s. Erasing cannot be undone.\n",
		humanize.Comma(series), humanize.Comma(points), english.Plural(len(cases), "case", ""))
	return a.confirm("Erase? [y/N]", "y", "yes")
}

// awaitAllPurged replaces each receipt that has no failure by that of its last state.
func (a *app) awaitAllPurged(ctx context.Context, c *client.Client, receipts []client.Receipt, failures []error) error {
	var waiting []*client.Receipt
	for i := range receipts {
		if failures[i] == nil {
			waiting = append(waiting, &receipts[i])
		}
	}
	bar := a.progress("purging", int64(len(waiting)), true)
	defer bar.Close()
	// The newest goes first: once it is purged, most of the others are.
	slices.Reverse(waiting)
	for i, r := range waiting {
		var err error
		*r, err = c.AwaitPurged(ctx, *r, nil)
		if err != nil {
			return fmt.Errorf("the erasures go on, and weft erasures list tells how far they are: %w", err)
		}
		if i == 0 && len(waiting) >= manyCases {
			refresh(ctx, c, waiting)
		}
		_ = bar.Add(1) // it is only shown
	}
	return nil
}

// refresh brings some receipts up to date in one request, or leaves them as they are if that fails.
func refresh(ctx context.Context, c *client.Client, receipts []*client.Receipt) {
	listed, err := c.Receipts(ctx)
	if err != nil {
		return
	}
	byID := map[string]*client.Receipt{}
	for _, r := range receipts {
		byID[r.ID] = r
	}
	for _, latest := range listed {
		if r := byID[latest.ID]; r != nil {
			*r = latest
		}
	}
}
