package cli

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/millrace-bench/millrace/internal/clitest"
)

func sample(t *testing.T, name string) string {
	text, err := os.ReadFile("../data/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func TestEveryWayOfSavingAnInputGivesTheSameResults(t *testing.T) {
	clean := strings.Repeat(sample(t, "sensors.dat"), 4) // several chunks
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	half := strings.Index(clean[len(clean)/2:], "\n") + len(clean)/2
	folder := filepath.Dir(clitest.File(t, "b.gz", gzipped(clean[half:])))
	for name, text := range map[string]string{"a": clean[:half], ".hidden": "2004", "sub/c": clean} {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o755)
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want := clitest.Verified(t, "sd", "--input", clitest.File(t, "clean", clean))
	for name, path := range map[string]string{
		"windows":    clitest.File(t, "in", "\ufeff\r\ndate time epoch mote temp humid light volt\r\n"+strings.ReplaceAll(clean, "\n", "\r\n \r\n")),
		"no newline": clitest.File(t, "in", strings.TrimSpace(clean)),
		"utf-16":     clitest.File(t, "in", utf16),
		"gzip":       clitest.File(t, "in.gz", gzipped(clean)),
		"folder":     folder,
	} {
		for _, parallelism := range []string{"1", "3"} {
			got := clitest.Verified(t, "sd", "--input", path, "--parallelism", parallelism)
			if got.Records != want.Records || got.Tallies != nil || !maps.Equal(clitest.Digests(got), clitest.Digests(want)) {
				t.Errorf("%s at parallelism %s: %d records, %v, %v", name, parallelism, got.Records, got.Tallies, got.Sinks)
			}
		}
	}
	piped := clitest.Command(t, "sd", "local", "--input", "-", "--json")
	piped.Stdin = strings.NewReader(clean)
	if got := clitest.Finish(t, piped).Want(0).Result(); got.Sinks["sink"].Count != want.Sinks["sink"].Count {
		t.Errorf("from standard input: %v, want %v", got.Sinks, want.Sinks)
	}
}

func TestBadLinesAreCountedAndNamed(t *testing.T) {
	good := sample(t, "sensors.dat")
	path := clitest.File(t, "in", good+good+"2004-02-30 00:00:00 1 1 20 0 0 0\n"+good+strings.Repeat("2004-02-28;00:00:00;1;1;20;0;0;0\n", 9))
	for _, parallelism := range []string{"1", "2"} {
		result := clitest.Verified(t, "sd", "--input", path, "--parallelism", parallelism)
		want := []string{
			path + `:4001: the date is "2004-02-30", want a day that exists, as yyyy-mm-dd`,
			path + ":6002: the line has 1 field, want 8 parted by spaces; it seems to use semicolons",
		}
		if examples := result.Tallies[0].Examples; result.Records != 6000 || result.Rejected != 10 || len(examples) != 5 || !slices.Equal(examples[:2], want) {
			t.Errorf("got %d records and %+v", result.Records, result.Tallies)
		}
	}
	if result := clitest.Verified(t, "sd", "--input", path, "--records", "4000"); result.Rejected != 0 {
		t.Errorf("%d lines beyond the run's end are counted", result.Rejected)
	}
}

func TestALineOverTheLimitIsRefusedAndTheRunGoesOn(t *testing.T) {
	const limit = 16 << 20
	path := clitest.File(t, "in", "a\n"+strings.Repeat(".", limit)+"\r\n"+strings.Repeat(".", limit+1)+"\nb\n"+strings.Repeat(".", limit+5000)+"\nc")
	result := clitest.Run(t, "wc", "local", "--input", path, "--json", "--set", "wc.splitter.mode=space").
		Want(0, ":3: the line is longer than 16 MiB", ":5: the line is longer than 16 MiB").Result()
	if result.Records != 4 || result.Rejected != 2 {
		t.Errorf("%d records and %d lines refused, want 4 and 2", result.Records, result.Rejected)
	}
}

func TestAnotherCharsetIsNamedAndThenRead(t *testing.T) {
	args := []string{"wc", "local", "--input", clitest.File(t, "in", "ok\ncaf\xe9\n"), "--set", "wc.sink.class=ConsoleSink"}
	clitest.Run(t, args...).Want(0, "not valid text: 1 ", "in:2\n", "wc.spout.charset")
	clitest.Run(t, append(args, "--set", "wc.spout.charset=windows-1252")...).Want(0, "word=café, count=1")
}

func TestAnInputThatCannotBeReadFailsTheRun(t *testing.T) {
	packed := gzipped(sample(t, "sensors.dat"))
	out := clitest.File(t, "out", "earlier results")
	clitest.Run(t, "sd", "local", "--input", "/no/such/file", "--set", "sd.sink.path="+out).Want(1, "/no/such/file", "--input or sd.spout.path")
	if lines := clitest.Lines(t, out); !slices.Equal(lines, []string{"earlier results"}) {
		t.Errorf("a run that could not start left %q", lines)
	}
	for want, path := range map[string]string{
		"no line that could be read": clitest.File(t, "in", "1,2\n3,4\n"),
		"is no gzip file":            clitest.File(t, "in.gz", ""),
		"unexpected EOF":             clitest.File(t, "in.gz", packed[:len(packed)/2]),
		"has no files":               t.TempDir(),
	} {
		clitest.Run(t, "sd", "local", "--input", path).Want(1, want)
	}
	clitest.Run(t, "fd", "local", "--set", "fd.markov.model.key=/no/such/model").Want(1, "fd.markov.model.key")
	clitest.Run(t, "fd", "local", "--set", "fd.markov.model.key="+clitest.File(t, "model", "A,B\n\n0.5,0.5\n0.5,0.4\n")).Want(2, "model:4: the chances add up to 0.9")
}

func TestEachLapOfAReplayMovesTimeOn(t *testing.T) {
	tweet := `{"text":"#%s","created_at":"1970-01-01T00:00:%sZ"}` + "\n"
	path := clitest.File(t, "in", fmt.Sprintf(tweet, "a", "00.500")+fmt.Sprintf(tweet, "b", "03.500"))
	// The span is 3.001 s, rounded up to 4: the second lap's tweets are at 4.5 s and 7.5 s.
	stdout := clitest.Run(t, "tt", "local", "--input", path, "--replay", "--records", "4", "--set", "tt.counter.window=2", "--set", "tt.sink.class=ConsoleSink").Want(0).Stdout
	for i, topic := range []string{"a", "b", "a", "b"} {
		if want := fmt.Sprintf("rankings=[{obj=#%s, count=1}], timestamp=%d, window_end=%d\n", topic, 6000+2000*i, 2000+2000*i); !strings.Contains(stdout, want) {
			t.Errorf("%s lacks %s", stdout, want)
		}
	}
}
