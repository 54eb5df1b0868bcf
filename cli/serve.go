package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/report/live"
)

// addressFlag is where to listen, or empty.
type addressFlag string

func (a *addressFlag) Type() string   { return "address" }
func (a *addressFlag) String() string { return string(*a) }

func (a *addressFlag) Set(text string) error {
	address, err := live.Address(text)
	*a = addressFlag(address)
	return err
}

// served executes the trial, and under --serve shows it meanwhile.
func (f *runFlags) served(cmd *cobra.Command, trial *bench.Trial) (*bench.Result, error) {
	if f.serve == "" {
		return f.execute(cmd, trial)
	}
	server, err := live.Serve(string(f.serve), trial)
	if err != nil {
		return nil, fmt.Errorf("--serve: %w", err)
	}
	defer server.Close()
	cmd.PrintErrln("serving", server.URL)
	result, err := f.execute(cmd, trial)
	if result != nil && server.Pages() > 0 {
		result.Notes = append(result.Notes, "the live page was drawn on this run's CPU time and memory; leave it closed for figures to quote")
	}
	return result, err
}
