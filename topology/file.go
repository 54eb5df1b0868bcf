package topology

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// FilePrefix starts the keys of every application that is a file.
const FilePrefix = "flow"

// MaxFileSize is the most bytes that a topology file may have.
const MaxFileSize = 256 << 10

// Assemble makes an application of a file's text. Package flow sets it.
var Assemble func(path string, text []byte) (App, error)

// Ref is all that another process needs to find the same application.
type Ref struct {
	Name string // or the file's path, which is not read again
	Text []byte // of a file
}

// Ref returns how to find the application again.
func (a App) Ref() Ref {
	if a.File != nil {
		return *a.File
	}
	return Ref{Name: a.Name}
}

// Find returns the application.
func (r Ref) Find() (App, error) {
	if !IsFile(r.Name) {
		return Find(r.Name)
	}
	app, err := Assemble(r.Name, r.Text)
	app.File = &r
	return app, err
}

// IsFile reports whether an application's name is the path of a topology file.
func IsFile(name string) bool {
	return Assemble != nil && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

func readApp(path string) (App, error) {
	file, err := os.Open(path)
	if err != nil {
		return App{}, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, MaxFileSize+1))
	if err != nil {
		return App{}, err
	}
	if len(text) > MaxFileSize {
		return App{}, fmt.Errorf("%s is too large for a topology file, want up to %d KiB", path, MaxFileSize>>10)
	}
	return Ref{Name: path, Text: text}.Find()
}
