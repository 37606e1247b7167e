package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const settingsFile = "weft.toml"

// settings is the content of weft.toml. A top-level key is for every command that has the flag.
// A table, such as [store], is for one command and overrides them.
type settings map[string]any

func variableOf(flag string) string {
	return "WEFT_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// typedOnly annotates a flag that only the command line sets, since a setting of its name is meant for other commands.
const typedOnly = "typed only"

func markTypedOnly(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		flags.Lookup(name).Annotations = map[string][]string{typedOnly: {"true"}}
	}
}

// takesSettings reports whether a flag, which may be nil, is still to be set from the environment or the file.
func takesSettings(f *pflag.Flag) bool {
	return f != nil && !f.Changed && f.Name != "help" && f.Annotations[typedOnly] == nil
}

// applySettings gives the flags that the command line left unset their values from the environment, then from the file.
func (a *app) applySettings(cmd *cobra.Command) (err error) {
	flags := cmd.Flags()
	a.typedURL = flags.Changed("url")
	flags.VisitAll(func(f *pflag.Flag) {
		if value := a.Getenv(variableOf(f.Name)); value != "" && takesSettings(f) {
			if bad := flags.Set(f.Name, value); bad != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", variableOf(f.Name), bad))
			}
		}
	})
	if err != nil {
		return err
	}
	file, err := a.readSettings()
	if err != nil {
		return err
	}
	if err = file.check(cmd.Root(), ""); err == nil {
		err = file.apply(cmd.Root(), cmd)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", a.settingsPath(), err)
	}
	return nil
}

func (a *app) settingsPath() string { return filepath.Join(a.dir, settingsFile) }

func (a *app) readSettings() (settings, error) {
	file := settings{}
	text, err := os.ReadFile(a.settingsPath())
	if errors.Is(err, fs.ErrNotExist) {
		return file, nil
	} else if err != nil {
		return nil, err
	}
	err = toml.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &file)
	if syntax := new(toml.DecodeError); errors.As(err, &syntax) {
		line, column := syntax.Position()
		return nil, fmt.Errorf("%s, line %d, column %d: %w", a.settingsPath(), line, column, err)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", a.settingsPath(), err)
	}
	return file, nil
}

func subcommand(parent *cobra.Command, name string) *cobra.Command {
	for _, c := range parent.Commands() {
		if c.Name() == name {
			return c
		}
	}
	return nil
}

func hasFlag(cmd *cobra.Command, name string) bool {
	return cmd.LocalNonPersistentFlags().Lookup(name) != nil ||
		slices.ContainsFunc(cmd.Commands(), func(c *cobra.Command) bool { return hasFlag(c, name) })
}

// check refuses a key that no command at or below cmd has as a flag.
func (s settings) check(cmd *cobra.Command, prefix string) error {
	for _, key := range slices.Sorted(maps.Keys(s)) {
		table, isTable := s[key].(map[string]any)
		sub := subcommand(cmd, key)
		switch {
		case isTable && sub != nil:
			if err := settings(table).check(sub, prefix+key+"."); err != nil {
				return err
			}
		case isTable:
			return fmt.Errorf("unknown table [%s%s]; tables are named after commands, such as [store]", prefix, key)
		case key == "dir":
			return errors.New("dir cannot be set here, since it says where this file is")
		case key == "help" || !hasFlag(cmd, key):
			return fmt.Errorf("unknown key %q; keys are named after flags, such as flush-age", prefix+key)
		}
	}
	return nil
}

// apply sets target's flags from the table of cmd, which is target or a command above it. Inner tables come first.
func (s settings) apply(cmd, target *cobra.Command) error {
	for c := target; c != cmd; c = c.Parent() {
		if table, ok := s[c.Name()].(map[string]any); ok && c.Parent() == cmd {
			if err := settings(table).apply(c, target); err != nil {
				return err
			}
		}
	}
	for key, value := range s {
		if _, isTable := value.(map[string]any); isTable || !takesSettings(target.Flags().Lookup(key)) {
			continue
		}
		values, isList := value.([]any)
		if !isList {
			values = []any{value}
		}
		for _, v := range values {
			if err := target.Flags().Set(key, fmt.Sprint(v)); err != nil {
				return err
			}
		}
	}
	return nil
}

// recordSettings adds the values of some flags to the file. One that holds them already is left as it is.
func (a *app) recordSettings(flags []*pflag.Flag) error {
	file, err := a.readSettings()
	if err != nil {
		return err
	}
	changed := false
	for _, f := range flags {
		value := f.Value.String()
		if list, ok := f.Value.(pflag.SliceValue); ok {
			value = strings.Join(list.GetSlice(), ",")
		}
		if fmt.Sprint(file[f.Name]) != value {
			file[f.Name], changed = value, true
		}
	}
	if !changed {
		return nil
	}
	text, err := toml.Marshal(file)
	if err != nil {
		return err
	}
	const heading = "# Any flag of weft can be a key here. Keys under a table such as [store] are for that command only.\n"
	return atomic.WriteFile(a.settingsPath(), strings.NewReader(heading+string(text)))
}
