package generator

import (
	"strconv"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/record"
)

// These defaults allow two million pairs of client and page, which bounds the state of a long run.
var (
	viewers     = webClients.Default("10000")
	viewedPages = webPages.Default("200")
)

func init() {
	Register(config.Part{
		Name:     "ClickStreamGenerator",
		Summary:  "page views, with client and page drawn independently",
		Settings: []config.Declared{viewers, viewedPages, Skew},
	}, newClickStream)
}

func newClickStream(cfg config.Scope) Generator[record.PageView] {
	site := newWebsite(cfg, viewers.Get(cfg), viewedPages.Get(cfg))
	keys := make([]string, len(site.addresses))
	for i := range keys {
		keys[i] = "c" + strconv.Itoa(i+1)
	}
	return Generator[record.PageView]{Start: func(task Task) func(*record.PageView) bool {
		return func(v *record.PageView) bool {
			client := site.client.Draw(task.Rand)
			*v = record.PageView{IP: site.addresses[client], URL: site.paths[site.page.Draw(task.Rand)], ClientKey: keys[client]}
			return true
		}
	}}
}
