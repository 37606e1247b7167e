package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
)

// bounds is the flags that say how much a command takes. Given twice, or empty as a shell variable that is
// not set leaves them, they would take more or less than was meant.
func bounds() []string { return []string{"start", "end", "timespan"} }

// bound is the value of such a flag.
type bound struct {
	pflag.Value
	given bool
}

func (b *bound) Set(text string) error {
	if b.given {
		return errors.New("it is given twice")
	}
	if text == "" {
		return errors.New("it is empty")
	}
	b.given = true
	return b.Value.Set(text)
}

// guardBounds makes the bounds of cmd, and of the commands below it, refuse a slip.
func guardBounds(cmd *cobra.Command) {
	for _, name := range bounds() {
		if f := cmd.Flags().Lookup(name); f != nil {
			f.Value = &bound{Value: f.Value}
		}
	}
	for _, below := range cmd.Commands() {
		guardBounds(below)
	}
}

// addAll adds the flag that checkSelectors reads.
func addAll(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool("all", false, "allow a condition without a value, such as room=, which matches every series that lacks the key")
	return cmd
}

// checkSelectors refuses selectors that would match more than they seem to. It is for commands that hand points out or delete them.
func checkSelectors(cmd *cobra.Command, args []string) error {
	all, err := cmd.Flags().GetBool("all")
	if err != nil {
		return err
	}
	for _, arg := range args {
		selector, err := gts.ParseStrictSelector(selectorOf(arg), "")
		if err != nil {
			return err
		}
		if key, absent := selector.AbsentKey(); absent && !all {
			return fmt.Errorf("%s; if that is meant, give --all", contract.WithoutValue(key))
		}
	}
	return nil
}
