package cli

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/bench"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/flow"
	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/metrics"
	"github.com/millrace-bench/millrace/report"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

func TestMain(m *testing.M) { clitest.Main(m, Main) }

var update = flag.Bool("update", false, "rewrite the manual's generated tables and the golden files")

func eachPage(t *testing.T, test func(t *testing.T, path, text string)) {
	top, _ := filepath.Glob("../docs/*.md")
	apps, _ := filepath.Glob("../docs/apps/*.md")
	for _, path := range slices.Concat([]string{"../README.md"}, top, apps) {
		t.Run(strings.TrimPrefix(path, "../"), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			test(t, path, string(text))
		})
	}
}

// A table that is made from the code stands between <!-- table: NAME --> and <!-- end -->.
var generatedTable = regexp.MustCompile(`(?s)<!-- table: ([^\n]+) -->\n.*?<!-- end -->`)

func TestManualTablesAreCurrent(t *testing.T) {
	eachPage(t, func(t *testing.T, path, text string) {
		current := generatedTable.ReplaceAllStringFunc(text, func(old string) string {
			name := generatedTable.FindStringSubmatch(old)[1]
			return fmt.Sprintf("<!-- table: %s -->\n%s<!-- end -->", name, markdown(tableRows(t, name)))
		})
		if *update {
			if err := os.WriteFile(path, []byte(current), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if current != text {
			t.Error("a table is stale: run make docs")
		}
	})
}

func TestEveryApplicationHasAPage(t *testing.T) {
	for _, app := range topology.Apps() {
		if _, err := os.Stat("../docs/apps/" + app.Name + ".md"); err != nil {
			t.Error(err)
		}
	}
}

// tableRows makes the tables "applications", "graph APP", "settings APP",
// "settings run|spout|sink|metrics", "parts KIND" and "settings KIND".
func tableRows(t *testing.T, name string) [][]string {
	what, subject, _ := strings.Cut(name, " ")
	general := map[string][]config.Declared{
		"run": slices.Concat(bench.Settings, engine.Settings), "spout": spout.Settings, "sink": sink.Settings, "metrics": metrics.Settings,
	}
	if settings := general[subject]; settings != nil {
		return settingRows(declarations(settings))
	}
	if name == "settings bolts" {
		return boltRows()
	}
	for _, kind := range kinds {
		if kind.name == subject {
			return kindRows(what, kind.parts())
		}
	}
	if what == "applications" {
		rows := [][]string{{"application", "prefix", "what it does"}}
		for _, app := range topology.Apps() {
			rows = append(rows, []string{fmt.Sprintf("[%s](docs/apps/%[1]s.md)", app.Name), code(app.Prefix), app.Summary})
		}
		return rows
	}
	app, err := topology.Find(subject)
	if err != nil {
		t.Fatalf("table %q: %v", name, err)
	}
	cfg, _ := config.Load("")
	graph := topology.Build(app, cfg, topology.Options{})
	if what == "graph" {
		return report.GraphRows(graph)
	}
	return settingRows(graph.Declared)
}

// boltRows has each bolt's keys as a topology file spells them.
func boltRows() [][]string {
	rows := [][]string{{"bolt", "key", "default", "allowed", "meaning"}}
	for _, part := range flow.Bolts.Parts() {
		for _, d := range declarations(part.Settings) {
			rows = append(rows, []string{code(part.Name), code(d.Keys[0].Name), cmp.Or(code(d.Default), "none"), d.Allowed, d.Summary})
		}
	}
	return rows
}

func kindRows(what string, parts []config.Part) [][]string {
	var settings []config.Declared
	rows := [][]string{{"name", "also named", "what it does"}}
	for _, part := range parts {
		rows = append(rows, []string{code(part.Name), code(part.Aliases...), part.Summary})
		settings = append(settings, part.Settings...)
	}
	if what == "settings" {
		return settingRows(declarations(settings))
	}
	return slices.CompactFunc(rows, slices.Equal)
}

func declarations(settings []config.Declared) (all []config.Declaration) {
	for _, setting := range settings {
		all = append(all, setting.Declaration())
	}
	return all
}

func settingRows(settings []config.Declaration) [][]string {
	rows := [][]string{{"key", "default", "allowed", "meaning"}}
	for _, d := range settings {
		var keys []string
		for _, key := range d.Keys {
			keys = append(keys, key.Under("<prefix>."))
		}
		row := []string{code(keys...), cmp.Or(code(d.Default), "none"), d.Allowed, d.Summary}
		if !slices.ContainsFunc(rows, func(seen []string) bool { return slices.Equal(seen, row) }) {
			rows = append(rows, row)
		}
	}
	return rows
}

func code(words ...string) string {
	if strings.Join(words, "") == "" {
		return ""
	}
	return "`" + strings.Join(words, "`, `") + "`"
}

func markdown(rows [][]string) string {
	var text strings.Builder
	for i, row := range rows {
		for j, cell := range row {
			if i == 0 {
				cell = strings.ToUpper(cell[:1]) + cell[1:]
			}
			row[j] = strings.ReplaceAll(cell, "|", `\|`)
		}
		text.WriteString("| " + strings.Join(row, " | ") + " |\n")
		if i == 0 {
			text.WriteString(strings.Repeat("| --- ", len(row)) + "|\n")
		}
	}
	return text.String()
}

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	runtimeArg = regexp.MustCompile(`--runtime [0-9]+`)
)

// Each line of an sh block that calls bin/bench-submit is run, with any runtime
// cut short. A block marked shell needs a server or a long time, and is not.
func TestManualCommandsRun(t *testing.T) {
	eachPage(t, func(t *testing.T, _, text string) {
		t.Parallel()
		folder, self := t.TempDir(), clitest.Command(t)
		if err := cmp.Or(
			os.CopyFS(filepath.Join(folder, "data"), os.DirFS("../data")),
			os.CopyFS(filepath.Join(folder, "examples"), os.DirFS("../examples")),
			os.Mkdir(filepath.Join(folder, "bin"), 0o755),
			os.Symlink(self.Path, filepath.Join(folder, "bin/bench-submit")),
		); err != nil {
			t.Fatal(err)
		}
		for _, block := range shellBlock.FindAllStringSubmatch(text, -1) {
			for line := range strings.Lines(strings.ReplaceAll(block[1], "\\\n", "")) {
				if strings.HasPrefix(line, "bin/bench-submit ") {
					cmd := clitest.Command(t, "-c", runtimeArg.ReplaceAllString(line, "--runtime 0.2"))
					cmd.Path, cmd.Args[0], cmd.Dir = "/bin/sh", "sh", folder
					clitest.Finish(t, cmd).Want(0)
				}
			}
		}
	})
}
