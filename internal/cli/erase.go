package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/client"
)

// agrees asks on standard error, and reports whether the answer is one of those given.
func (a *app) agrees(question string, answers ...string) bool {
	a.notef("%s ", question)
	line, _ := bufio.NewReader(a.Stdin).ReadString('\n')
	return slices.ContainsFunc(answers, func(answer string) bool { return strings.EqualFold(strings.TrimSpace(line), answer) })
}

// confirm fails unless the user agrees.
func (a *app) confirm(question string, answers ...string) error {
	if !a.agrees(question, answers...) {
		return errors.New("not confirmed, so nothing was changed; --yes confirms in a script")
	}
	return nil
}

// timeFlag refuses an empty value, which a shell variable that is not set would make into an open bound.
func timeFlag(cmd *cobra.Command, name string) (*contract.Time, error) {
	f := cmd.Flags().Lookup(name)
	if !f.Changed {
		return nil, nil
	}
	var t contract.Time
	if err := json.Unmarshal([]byte(strconv.Quote(f.Value.String())), &t); err != nil {
		return nil, fmt.Errorf("--%s: %w", name, err)
	}
	return &t, nil
}

func dateOf(micros int64) string { return time.UnixMicro(micros).UTC().Format(time.RFC3339) }

// rangeFlags reads --start and --end.
func rangeFlags(cmd *cobra.Command) (contract.Range, error) {
	start, err := timeFlag(cmd, "start")
	if err != nil {
		return contract.Range{}, err
	}
	end, err := timeFlag(cmd, "end")
	return contract.Range{Start: start, End: end}, err
}

// erasing is the flags of weft erase.
type erasing struct {
	request   contract.ErasureRequest
	file      string
	share     float64
	yes, wait bool
}

// choose sets what the request erases: the same range of each selector.
func (e *erasing) choose(selectors []string, times contract.Range) {
	if len(selectors) == 1 {
		e.request.Selector = selectorOf(selectors[0])
		e.request.Start = times.Start
		e.request.End = times.End
		return
	}
	for _, text := range selectors {
		s := contract.CaseSelector{Selector: selectorOf(text)}
		if times != (contract.Range{}) {
			s.Ranges = []contract.Range{times}
		}
		e.request.Selectors = append(e.request.Selectors, s)
	}
}

func (a *app) eraseOne(cmd *cobra.Command, c *client.Client, e *erasing) error {
	if e.request.DryRun || !e.yes {
		preview, err := c.Preview(cmd.Context(), e.request)
		if err != nil {
			return err
		}
		if e.request.DryRun {
			return a.printJSON(preview)
		}
		if err := a.askToErase(&e.request, &preview); err != nil {
			return err
		}
	}
	r, err := c.Erase(cmd.Context(), e.request)
	if err != nil {
		return err
	}
	if r.Warning != "" {
		a.notef("Warning: %s.\n", r.Warning)
	}
	if e.wait {
		r, err = a.awaitPurged(cmd, c, r)
	}
	return errors.Join(a.printJSON(r), err)
}

func (a *app) erase() *cobra.Command {
	var e erasing
	request := &e.request
	cmd := a.remote(&cobra.Command{
		Use: "erase SELECTOR... | --file FILE", Short: "Erase series or a range of time, with a signed receipt",
		Long: "Show what matches, ask, erase it, and print the receipt as JSON. Without --start or --end the series go too.\n" +
			"Selectors go by labels, not attributes, and several make one erasure. Needs the delete scope.\n\n" + casesHelp +
			"\nEach gets a receipt, on a line of its own. One that is refused does not stop the others.\n\n" + selectorHelp,
		Example: "  weft erase '~.*{user=42}' --ref DSR-2031 --block --wait >receipt.json\n  weft erase --file cases.jsonl --wait >receipts.jsonl",
	}, func(cmd *cobra.Command, c *client.Client, args []string) error {
		if (e.file == "") == (len(args) == 0) {
			return errors.New("give either selectors or --file")
		}
		if e.file != "" {
			return a.eraseFile(cmd, c, &e)
		}
		times, err := rangeFlags(cmd)
		if err != nil {
			return err
		}
		e.choose(args, times)
		return a.eraseOne(cmd, c, &e)
	})
	f := cmd.Flags()
	f.StringVar(&e.file, "file", "", "`file` of cases, each a JSON object")
	f.Float64Var(&e.share, "share", defaultCaseShare, "`fraction` of the time for which the cases of --file keep the server busy")
	f.String("start", "", "earliest `time` to erase: microseconds, or a date such as 2026-01-31T12:00:00Z")
	f.String("end", "", "latest `time` to erase")
	f.StringVar(&request.Ref, "ref", "", "your own reference, such as a case number; this `text` is kept for good, so name nobody in it")
	f.BoolVar(&request.Block, "block", false, "also drop later writes that match")
	f.BoolVar(&request.Attributes, "attributes", false, "also take the series that match only by attribute, with all their points in the range")
	f.BoolVar(&request.All, "all", false, "allow a selector that matches everything, or has a condition without a value")
	f.BoolVar(&request.DryRun, "dry-run", false, "only print what matches")
	f.BoolVar(&e.yes, "yes", false, "do not ask")
	f.BoolVar(&e.wait, "wait", false, "return once the data is purged")
	return cmd
}

func (a *app) noteSample(sample []string, total int64) {
	for _, name := range sample {
		a.notef("  %s\n", name)
	}
	if more := total - int64(len(sample)); more > 0 {
		a.notef("  and %s more\n", humanize.Comma(more))
	}
}

func (a *app) askToErase(request *contract.ErasureRequest, p *contract.ErasurePreview) error {
	if p.Held != "" {
		return fmt.Errorf("nothing was erased: %s", p.Held)
	}
	a.noteSample(p.Sample, p.Series)
	a.notef("%s series with %s points", humanize.Comma(p.Series), humanize.Comma(p.Points))
	if p.First != nil {
		a.notef(" from %s to %s", dateOf(*p.First), dateOf(*p.Last))
	}
	a.notef(" match. Erasing cannot be undone.\n")
	if len(p.NarrowedBy) > 0 {
		a.notef("The token reaches only the series that have its value of %s.\n", english.OxfordWordSeries(p.NarrowedBy, "and"))
	}
	if p.Warning != "" {
		a.notef("Warning: %s.\n", p.Warning)
	}
	if p.ByAttribute > 0 && !request.Attributes {
		a.noteSample(p.ByAttributeSample, p.ByAttribute)
		a.notef("Those may hold other people's points too. --attributes takes them.\n")
	}
	if !p.All || request.All {
		return a.confirm("Erase? [y/N]", "y", "yes")
	}
	request.All = true
	return a.confirm(fmt.Sprintf(`Take care: %s. Type "all" to erase it:`, p.Wide), "all")
}

func (a *app) awaitPurged(cmd *cobra.Command, c *client.Client, r receipt.Receipt) (receipt.Receipt, error) {
	bar := a.progress(string(r.State), 3, true)
	defer bar.Close()
	latest, err := c.AwaitPurged(cmd.Context(), r, func(r receipt.Receipt) {
		bar.Describe(string(r.State))
		_ = bar.Add(1) // it is only shown
	})
	if err != nil {
		err = fmt.Errorf("erasure %s goes on, and weft erasures show tells how far it is: %w", r.ID, err)
	}
	return latest, err
}
