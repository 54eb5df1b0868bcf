// Package scaffold writes a Go module with a working example of a user's own part.
//
// The module's main is bench-submit with the package parts added. Each part is
// a file and its test in that package, so a module takes any number of them.
// The module holds its own copy of Millrace, and so can be moved or committed.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"go/format"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/millrace-bench/millrace"
)

// Kinds are the kinds of part that there is an example of.
var Kinds = []string{"parser", "generator", "formatter", "spout", "sink", "bolt", "app"}

//go:embed templates
var templateFiles embed.FS

// Part is a part to be written, with the spellings of its name that the templates use.
type Part struct {
	Kind, Name string
	Key        string // in its settings' keys and its files' names; an application's prefix
	ID, Title  string // start its Go names, in lower and upper camel case
}

var goodName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*$`)

const longestName = 64

// NewPart checks a kind and a name.
func NewPart(kind, name string) (Part, error) {
	if !slices.Contains(Kinds, kind) {
		return Part{}, fmt.Errorf("the kind is %q, want one of %s", kind, strings.Join(Kinds, ", "))
	}
	if !goodName.MatchString(name) || len(name) > longestName {
		return Part{}, fmt.Errorf("the name is %q, want up to %d ASCII letters and digits that start with a letter, with single - or _ between them", name, longestName)
	}
	var stem string
	for word := range strings.SplitSeq(strings.ReplaceAll(name, "_", "-"), "-") {
		stem += capital(word)
	}
	if kind != "app" && stem != capital(kind) {
		stem = strings.TrimSuffix(stem, capital(kind))
	}
	title := stem + capital(kind)
	return Part{Kind: kind, Name: name, Key: strings.ToLower(stem), ID: strings.ToLower(title[:1]) + title[1:], Title: title}, nil
}

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

// File returns the path of the part's code in its module. It ends in the kind,
// so that no name makes it a test, or a file for one operating system.
func (p Part) File() string { return "parts/" + p.Key + "_" + p.Kind + ".go" }

// Commands returns shell commands that try the part, once its module is built.
func (p Part) Commands() string { return string(render(p.Kind+".sh", p)) }

// Write adds the part to the module in dir, and first makes that module if dir
// has none. The version is that of this build. If any of the files exists it
// writes nothing, and its error is an [fs.ErrExist].
func (p Part) Write(dir, version string) error {
	stem := strings.TrimSuffix(p.File(), ".go")
	files := map[string][]byte{stem + ".go": renderGo(p.Kind+".go", p), stem + "_test.go": renderGo(p.Kind+"_test.go", p)}
	if p.Kind == "bolt" {
		files[stem+".yaml"] = render("bolt.yaml", p)
	}
	if !isOurs(dir) {
		if err := addModule(files, version); err != nil {
			return err
		}
	}
	return writeNew(dir, files)
}

// isOurs reports whether Write has made a module in dir.
func isOurs(dir string) bool {
	module, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
	_, err := os.Stat(filepath.Join(dir, "parts"))
	return err == nil && bytes.Contains(module, []byte(millrace.Module+" "))
}

// copyFolder is where a module has its copy of Millrace.
const copyFolder = "third_party/millrace"

// ownBuild ends the version of a user's build.
const ownBuild = "+own"

// requirement is a line of go.mod's require blocks, up to any comment.
var requirement = regexp.MustCompile(`(?m)^\t\S+ v\S+`)

func addModule(files map[string][]byte, version string) error {
	err := fs.WalkDir(millrace.Source, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && entry.Name() == "testdata":
			return fs.SkipDir
		case err == nil && !entry.IsDir() && !strings.HasSuffix(path, "_test.go"):
			files[copyFolder+"/"+path], err = millrace.Source.ReadFile(path)
		}
		return err
	})
	// With all of our requirements and sums, the module builds before any go mod tidy.
	ours := string(files[copyFolder+"/go.mod"])
	required := requirement.FindAllString(ours, -1)
	slices.Sort(required)
	files["go.mod"] = render("go.mod", map[string]any{
		"Go": regexp.MustCompile(`(?m)^go \S+`).FindString(ours), "Required": required, "Copy": copyFolder,
	})
	files[copyFolder+"/bench/copied.go"] = renderGo("version.go", strings.TrimSuffix(version, ownBuild)+ownBuild)
	files["go.sum"] = files[copyFolder+"/go.sum"]
	files["main.go"], files["parts/doc.go"] = renderGo("main.go", nil), renderGo("doc.go", nil)
	return err
}

// render panics at a fault, which can only be in a template.
func render(name string, data any) []byte {
	var text bytes.Buffer
	if err := template.Must(template.ParseFS(templateFiles, "templates/"+name+".tmpl")).Execute(&text, data); err != nil {
		panic(err)
	}
	return text.Bytes()
}

func renderGo(name string, data any) []byte {
	code, err := format.Source(render(name, data))
	if err != nil {
		panic(fmt.Errorf("%s: %w", name, err))
	}
	return code
}

// writeNew writes all of the files or none, and replaces nothing.
func writeNew(dir string, files map[string][]byte) (err error) {
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("%s: %w", filepath.Join(dir, name), fs.ErrExist)
		}
	}
	var made []string
	defer func() {
		for i := 0; err != nil && i < len(made); i++ {
			_ = os.Remove(made[i]) // the first fault is the one to tell
		}
	}()
	for _, name := range names {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if err != nil {
			return err
		}
		made = append(made, path)
		_, err = file.Write(files[name])
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}
