// Package page renders results as one HTML file that needs no network.
//
// Text from results reaches the page only through html/template. Pictures are
// images with data: addresses, in which a browser runs nothing.
package page

import (
	"bytes"
	_ "embed" // the template
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/millrace-bench/millrace/bench/results"
	"github.com/millrace-bench/millrace/report"
	"github.com/millrace-bench/millrace/report/plot"
)

// The names of what [Save] writes.
const (
	File        = "report.html"
	PlotsFolder = "plots"
)

var (
	//go:embed page.html
	source    string
	templates = template.Must(template.New("").Funcs(template.FuncMap{"image": image}).Parse(source))
)

func image(p plot.Picture) template.URL {
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(p.SVG))
}

type comparison struct {
	RateName   string
	Saturated  bool
	Damaged    []error
	Overview   []plot.Picture
	Sections   []section
	Conditions [][]string
}

type section struct {
	report.Group
	Charts, Graphs []plot.Picture
}

func draw(f *results.Folder) comparison {
	groups := report.Groups(f)
	c := comparison{RateName: report.RateName(f), Saturated: !report.Searched(f), Damaged: f.Damaged, Overview: plot.Overview(f, groups), Conditions: report.Conditions(f)}
	for _, g := range groups {
		s := section{Group: g, Charts: plot.Charts(f, g)}
		for _, r := range g.Rows {
			if run := r.Typical(); run != nil && run.Graph != nil {
				picture := plot.Topology(g.App+" on "+r.Label, r.Flags, run.Graph)
				picture.Name += "-" + r.Label
				s.Graphs = append(s.Graphs, picture)
			}
		}
		c.Sections = append(c.Sections, s)
	}
	return c
}

// Save writes a folder's page into dir, and each of its pictures as a file of its own.
func Save(dir string, f *results.Folder) error {
	c := draw(f)
	var html bytes.Buffer
	if err := templates.ExecuteTemplate(&html, "comparison", c); err != nil {
		return err
	}
	if err := results.WriteFile(filepath.Join(dir, File), html.Bytes()); err != nil {
		return err
	}
	return savePictures(filepath.Join(dir, PlotsFolder), c.files())
}

var notInNames = regexp.MustCompile(`[^a-z0-9_]+`)

// files names each picture, safely whatever its application is called.
func (c comparison) files() map[string][]byte {
	files := map[string][]byte{}
	add := func(prefix string, pictures []plot.Picture) {
		for _, p := range pictures {
			base := fmt.Sprintf("%.120s", strings.Trim(notInNames.ReplaceAllString(strings.ToLower(prefix+"-"+p.Name), "-"), "-"))
			name := base + ".svg"
			for n := 2; files[name] != nil; n++ {
				name = fmt.Sprintf("%s-%d.svg", base, n)
			}
			files[name] = p.SVG
		}
	}
	add("", c.Overview)
	for _, s := range c.Sections {
		add(s.App, s.Charts)
		add(s.App, s.Graphs)
	}
	return files
}

// signature ends each saved picture, and tells it from the user's own files.
const signature = "<!-- drawn by bench-submit report -->\n"

// savePictures also removes those of an earlier report, which may show a figure that has since been withdrawn.
func savePictures(dir string, files map[string][]byte) (err error) {
	earlier, _ := os.ReadDir(dir) // there may be none
	for _, entry := range earlier {
		path := filepath.Join(dir, entry.Name())
		if files[entry.Name()] != nil || filepath.Ext(path) != ".svg" {
			continue
		}
		if old, _ := os.ReadFile(path); bytes.HasSuffix(old, []byte(signature)) {
			err = errors.Join(err, os.Remove(path))
		}
	}
	for name, svg := range files {
		if err := results.WriteFile(filepath.Join(dir, name), append(svg, signature...)); err != nil {
			return err
		}
	}
	return err
}

// Live is a run that still goes on.
type Live struct {
	App, Engine  string
	Facts        [][]string // rows of a name and a text
	Faults       []string
	AtSaturation bool
	Window       *results.Window
	Graph        *results.Graph // nil until the run has begun
}

// Write renders the run as a page that keeps itself up to date.
func (l Live) Write(w io.Writer) error {
	app := report.Printable(l.App)
	s := section{Charts: plot.Progress(app, l.AtSaturation, l.Engine, l.Window)}
	if l.Graph != nil {
		s.Graphs = append(s.Graphs, plot.Topology(app+" on "+l.Engine, []string{"still running, not verified"}, l.Graph))
	}
	return templates.ExecuteTemplate(w, "live", map[string]any{"Run": l, "Section": s})
}
