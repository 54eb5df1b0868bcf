package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/spf13/viper"

	"github.com/millrace-bench/millrace/config"
)

// readFile sets the flags that the experiment file has and the command line has not.
func (f *compareFlags) readFile(cmd *cobra.Command) (err error) {
	if f.file == "" {
		return nil
	}
	file, flags := viper.New(), cmd.Flags()
	file.SetConfigFile(f.file)
	if err := file.ReadInConfig(); err != nil {
		return fmt.Errorf("--experiment %s, want a .yaml, .toml or .json file: %w", f.file, err)
	}
	for _, key := range slices.Sorted(maps.Keys(file.AllSettings())) {
		values, plain := textsOf(file.Get(key))
		switch {
		case !plain:
			err = errors.Join(err, fmt.Errorf("%s: %s holds a table, want a value or a list of them, such as [KEY=VALUE]", f.file, key))
		case key == "apps":
			if len(f.spec.Apps) == 0 {
				f.spec.Apps = values
			}
		case flags.Lookup(key) == nil || key == "experiment" || key == "help":
			err = errors.Join(err, fmt.Errorf("%s: %s is not apps or a flag of compare%s", f.file, key, config.DidYouMean(key, flagNames(cmd))))
		default:
			if fault := setFromFile(flags.Lookup(key), flags, values); fault != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", f.file, fault))
			}
		}
	}
	return err
}

// setFromFile leaves a flag that was given alone, but for --set, where both count and the command line's come last.
func setFromFile(flag *pflag.Flag, flags *pflag.FlagSet, values []string) error {
	list, isList := flag.Value.(pflag.SliceValue)
	switch {
	case flag.Changed && flag.Name == "set":
		return list.Replace(append(values, list.GetSlice()...))
	case flag.Changed:
		return nil
	case !isList && len(values) != 1:
		return fmt.Errorf("%s has %d values, want one", flag.Name, len(values))
	case flag.Name == "tuned" && values[0] == "true":
		values[0] = flag.NoOptDefVal
	}
	for _, value := range values {
		if err := flags.Set(flag.Name, value); err != nil {
			return err
		}
	}
	return nil
}

// textsOf spells a value, or each of a list, and reports whether none was a table.
func textsOf(value any) (texts []string, plain bool) {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	for _, item := range list {
		if _, isTable := item.(map[string]any); isTable {
			return nil, false
		}
		texts = append(texts, fmt.Sprint(item))
	}
	return texts, true
}

func flagNames(cmd *cobra.Command) []string {
	names := []string{"apps"}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return names
}
