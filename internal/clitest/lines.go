package clitest

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Lines returns the lines of all files that match a pattern. Those named .gz are unpacked.
func Lines(t testing.TB, pattern string) (lines []string) {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		text, err := readFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			lines = append(lines, strings.TrimSuffix(line, "\n"))
		}
	}
	return lines
}

func readFile(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err != nil || filepath.Ext(path) != ".gz" {
		return text, err
	}
	unpacked, err := gzip.NewReader(strings.NewReader(string(text)))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(unpacked)
}
