package config_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/config"
)

var (
	threads  = config.Int("spout.threads", 1, config.From(1), "")
	share    = config.Float("share", 0.5, config.Above(0).Below(1), "")
	mode     = config.Choice("mode", []string{"fast", "sureFooted"}, "")
	limit    = config.Int("limit", 1, config.AnyNumber, "").Or("old.limit").Unprefixed()
	step     = config.Int("limit.step", 1, config.AnyNumber, "")
	path     = config.Text("path", "none", "")
	sizes    = config.List(config.Int("sizes", 0, config.From(0), ""), "1,2")
	password = config.Int("password", 0, config.AnyNumber, "").Secret()
)

func parse(t *testing.T, text string, overrides ...string) config.Scope {
	t.Helper()
	cfg, err := config.Parse("wc.properties", []byte(text), overrides...)
	if err != nil {
		t.Fatal(err)
	}
	scope := cfg.Scope("wc")
	scope.Accept(threads, share, mode, limit, step, path, sizes, password)
	return scope
}

func TestAFileAsPeopleWriteIt(t *testing.T) {
	cfg := parse(t, "\ufeff# a comment \\\r\nwc.source.threads = 010 \r\n\r\n! another\r\nWC.Mode: SUREFOOTED\r\nwc.limit=3\r\nwc.limit=4\r\n"+
		"wc.limit.step 5\r\nwc.share=\r\nwc.sizes=3, \\\r\n  4;5\r\nwc.path=${HOME}/caf\\u00e9")
	if warnings, faults := cfg.Config().Check("wc"); faults != nil || warnings != nil {
		t.Fatal(warnings, faults)
	}
	got := []any{threads.Get(cfg), mode.Get(cfg), limit.Get(cfg), step.Get(cfg), share.Get(cfg), path.Get(cfg)}
	if want := []any{10, "sureFooted", 4, 5, 0.5, "${HOME}/café"}; !slices.Equal(got, want) || !slices.Equal(sizes.Get(cfg), []int{3, 4, 5}) {
		t.Errorf("got %v and %v, want %v and [3 4 5]", got, sizes.Get(cfg), want)
	}
}

func TestWhichValueWins(t *testing.T) {
	t.Setenv("MILLRACE_WC_PATH", "environment")
	t.Setenv("MILLRACE_WC_MODE", "fast")
	cfg := parse(t, "wc.path=file\nwc.spout.threads=2\nwc.left.spout.threads=3\nold.limit=7", "wc.mode=sureFooted")
	got := []any{path.Get(cfg), mode.Get(cfg), threads.Get(cfg.Named("left")), threads.Get(cfg.Named("right")), limit.Get(cfg)}
	if want := []any{"environment", "sureFooted", 3, 2, 7}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAllFaultsAreReportedTogether(t *testing.T) {
	cfg := parse(t, "wc.source.threads=two\n\nwc.share=1\nwc.mode=slow\nwc.limt=1\nother.key=1\nwc.password=hunter2\nwc.path=C:\\users\nwc.sizes=1,,2", "spout.threads=2", "wc.limit")
	warnings, faults := cfg.Config().Check("wc")
	got := strings.Split(faults.Error(), "\n")
	want := []string{
		`wc.properties:8: the line has a broken escape, want KEY=VALUE with \\ for a backslash`,
		`--set wc.limit has no key and value, want KEY=VALUE`,
		`wc.properties:1: wc.source.threads is "two", want a whole number from 1`,
		`wc.properties:3: wc.share is "1", want a number above 0 and below 1`,
		`wc.properties:4: wc.mode is "slow", want fast or sureFooted`,
		`wc.properties:9: wc.sizes is "1,,2", want a list parted by commas, each a whole number from 0`,
		`wc.properties:7: wc.password is "********", want a whole number`,
		`--set: spout.threads is not a setting; did you mean wc.spout.threads?`,
		`wc.properties:5: wc.limt is not a setting; did you mean wc.limit?`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	if want := []string{"wc.properties:6: other.key is not a setting"}; !slices.Equal(warnings, want) {
		t.Errorf("got %q, want %q", warnings, want)
	}
}

func TestASecretIsMaskedInWhatWasUsed(t *testing.T) {
	cfg := parse(t, "wc.password=1234")
	if value := password.Get(cfg); value != 1234 || cfg.Config().Used()["wc.password"] != "********" {
		t.Errorf("got %d and %q", value, cfg.Config().Used())
	}
}

func TestAFaultNamesTheVariableOfAKeyWithADash(t *testing.T) {
	t.Setenv("MILLRACE_FLOW_BUSY_PAGES_N", "many")
	cfg, err := config.Load("")
	if err != nil {
		t.Fatal(err)
	}
	config.Int("n", 1, config.From(1), "").Get(cfg.Scope("flow.busy-pages"))
	if _, faults := cfg.Check("flow"); faults == nil || !strings.HasPrefix(faults.Error(), "MILLRACE_FLOW_BUSY_PAGES_N: flow.busy-pages.n is") {
		t.Errorf("the faults are %v", faults)
	}
}
