package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/report"
)

func listed(t *testing.T, args ...string) (byKind map[string][]report.Entry) {
	t.Helper()
	if err := json.Unmarshal([]byte(clitest.Run(t, append([]string{"list", "--json"}, args...)...).Want(0).Stdout), &byKind); err != nil {
		t.Fatal(err)
	}
	return byKind
}

func TestListAsJSON(t *testing.T) {
	byKind := listed(t, "parsers")
	want := report.Setting{
		Keys: []string{"<prefix>.parser.value_field"}, Default: "temp", Allowed: "temp, humid, light or volt",
		Choices: []string{"temp", "humid", "light", "volt"}, Summary: "the column to watch",
	}
	i := slices.IndexFunc(byKind["parsers"], func(e report.Entry) bool { return e.Name == "SensorParser" })
	if len(byKind) != 1 || i < 0 || !reflect.DeepEqual(byKind["parsers"][i].Settings, []report.Setting{want}) {
		t.Errorf("got %+v, want the parsers alone, and SensorParser with %+v", byKind, want)
	}
	clitest.Run(t, "list", "applications", "--json").Want(0, `"name":"word-count","prefix":"wc"`, `"keys":["wc.splitter.mode"]`)
}

func TestTheManualHasEveryPartAndSetting(t *testing.T) {
	var manual strings.Builder
	for _, pattern := range []string{"../README.md", "../docs/*.md", "../docs/apps/*.md"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			text, _ := os.ReadFile(path)
			manual.Write(text)
		}
	}
	for kind, entries := range listed(t) {
		for _, entry := range entries {
			if !strings.Contains(manual.String(), entry.Name) {
				t.Errorf("the manual's %s lack %s", kind, entry.Name)
			}
			for _, setting := range entry.Settings {
				if key := strings.TrimPrefix(setting.Keys[0], "<prefix>"); !strings.Contains(manual.String(), key+"`") {
					t.Errorf("the manual lacks %s of %s", setting.Keys[0], entry.Name)
				}
			}
		}
	}
}

func TestDescribeAPart(t *testing.T) {
	clitest.Run(t, "describe", "flink.source.KafkaSource").Want(0, "KafkaSpout (spout): reads a Kafka topic", "<prefix>.kafka.spout.topic", "default: UTF-8")
	clitest.Run(t, "describe", "FileSink", "--dot").Want(2, "want no flags")
}

func TestCompletionOffersWhatIsDeclared(t *testing.T) {
	for line, want := range map[string]string{
		"word-":                                  "word-count",
		"sus":                                    "sustain",
		"wc ":                                    "local remote",
		"compare wc spi":                         "spike-detection",
		"compare --engines go,f":                 "go,flink",
		"describe KafkaSp":                       "KafkaSpout",
		"new p":                                  "parser",
		"generate wc --sink Nu":                  "NullSink",
		"wc local --engine s":                    "storm",
		"wc local --set wc.spl":                  "wc.splitter.mode= wc.splitter.threads=",
		"wc local --set wc.splitter.mode=":       "wc.splitter.mode=unicode wc.splitter.mode=ascii wc.splitter.mode=space",
		"wc local --set metrics.enabled=t":       "metrics.enabled=true",
		"sd local --set sd.spout.parser=S":       "sd.spout.parser=SensorParser", // and not StringParser, whose records differ
		"sg local --set sg.outlier.sink.class=N": "sg.outlier.sink.class=NullSink",
		"nothing local --set n":                  "",
	} {
		var got []string
		for offer := range strings.Lines(clitest.Run(t, append([]string{"__completeNoDesc"}, strings.Split(line, " ")...)...).Want(0).Stdout) {
			if !strings.HasPrefix(offer, ":") {
				got = append(got, strings.TrimSpace(offer))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q is completed by %q, want %q", line, got, want)
		}
	}
	for _, shell := range []string{"bash", "zsh", "fish"} {
		clitest.Run(t, "completion", shell).Want(0, "__complete")
	}
}
