package spout

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/encoding"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/topology"
)

var (
	folderSettle = config.Seconds("spout.folder.settle_sec", 1, config.Between(0, 1e6), "how long a file must stay unchanged before it is read")
	folderDone   = config.Text("spout.folder.done", "", "a folder on the same file system, to which a file moves once the sinks have flushed its results")

	brokenFiles  = &topology.Tally{Name: "files that could not be read to their end", Events: true}
	changedFiles = &topology.Tally{
		Name: "files that changed after they were read", Events: true,
		Advice: "the change was not read; write a file under a hidden or .tmp name and then rename it, or raise <prefix>.spout.folder.settle_sec",
	}
)

// lookAtFolder is how often a folder is listed. Notifications were turned
// down: network file systems give none, and none says that a file is complete.
const lookAtFolder = 100 * time.Millisecond

func init() {
	RegisterLive(config.Part{
		Name: "FolderSpout", Aliases: []string{"FolderWatchSpout"}, Summary: "reads a folder's files by name, and then each new one as it appears",
		Settings: []config.Declared{Path, folderSettle, folderDone},
	}, newFolderSpout)
}

func newFolderSpout(setup *Setup) Live {
	cfg := setup.Config
	path, done, charset := setup.Path(), folderDone.Get(cfg), Charset.Get(cfg)
	settle := folderSettle.Get(cfg)
	if path == "" {
		Path.Fail(cfg, "want the folder to watch, there or in --input")
	}
	return Live{Endless: true, OneOff: "a watched folder", Watched: path, Open: func(topology.Env) ([]Subscription, error) {
		if _, err := os.ReadDir(path); err != nil {
			return nil, setup.PathError(err)
		}
		w := &watcher{path: path, done: done, charset: charset, settle: settle, files: map[string]*watched{}}
		if err := w.makeDone(); err != nil {
			return nil, fmt.Errorf("%s: %w", folderDone.Key(cfg), err)
		}
		return []Subscription{{Receive: w.watch, Acknowledge: w.acknowledge}}, nil
	}}
}

type watcher struct {
	path, done string
	charset    encoding.Encoding
	settle     time.Duration

	mu      sync.Mutex
	files   map[string]*watched // by name
	unmoved []fs.FileInfo       // those read and not yet acknowledged, in order
	moved   int64
}

type watched struct {
	info  fs.FileInfo
	since time.Time // when it was first seen as it is
	read  bool
}

func (w *watcher) makeDone() error {
	if w.done == "" {
		return nil
	}
	err := os.MkdirAll(w.done, 0o777)
	from, _ := os.Stat(w.path)
	if to, _ := os.Stat(w.done); err == nil && os.SameFile(from, to) {
		return errors.New("it is the watched folder itself, want another")
	}
	return err
}

func (w *watcher) watch(in *Inbox) error {
	for {
		ready, err := w.list(in)
		for _, info := range ready {
			if err == nil {
				in.Behind.Store(true)
				err = w.read(in, info)
			}
		}
		if in.Behind.Store(false); err != nil {
			return err
		}
		select {
		case <-time.After(lookAtFolder):
		case <-in.Context.Done():
			return nil
		}
	}
}

// list returns by name the files that have settled since it was last called.
func (w *watcher) list(in *Inbox) (ready []fs.FileInfo, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	entries, err := os.ReadDir(w.path)
	now, present := time.Now(), map[string]bool{}
	for _, entry := range entries {
		name := entry.Name()
		info, gone := os.Stat(filepath.Join(w.path, name))
		if gone != nil || !info.Mode().IsRegular() || isUnfinished(name) {
			continue
		}
		f := w.files[name]
		if f == nil || !os.SameFile(f.info, info) {
			f = &watched{info: info, since: now}
		} else if !isUnchanged(f.info, info) {
			if f.info, f.since = info, now; f.read {
				in.Count(changedFiles, 1, filepath.Join(w.path, name))
			}
		}
		if w.files[name], present[name] = f, true; !f.read && info.Size() > 0 && now.Sub(f.since) >= w.settle {
			f.read, ready = true, append(ready, info)
		}
	}
	maps.DeleteFunc(w.files, func(name string, _ *watched) bool { return !present[name] })
	return ready, err
}

func isUnfinished(name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains([]string{".tmp", ".part"}, strings.ToLower(filepath.Ext(name)))
}

func isUnchanged(then, now fs.FileInfo) bool {
	return os.SameFile(then, now) && then.Size() == now.Size() && then.ModTime().Equal(now.ModTime())
}

// read delivers a file's lines one chunk behind, so that the last can go with the file's number.
func (w *watcher) read(in *Inbox, info fs.FileInfo) error {
	lines := openFiles([]string{filepath.Join(w.path, info.Name())}, w.charset)
	defer lines.Close()
	var last Chunk
	if err := in.PutLines(func() (Chunk, error) {
		next, err := lines.Next()
		if err == nil {
			next, last = last, next
		}
		return next, err
	}); !errors.Is(err, io.EOF) {
		if in.Context.Err() == nil {
			in.Count(brokenFiles, 1, err.Error())
		}
		return in.Put(Delivery{Chunk: last})
	}
	w.mu.Lock()
	w.unmoved = append(w.unmoved, info)
	below := w.moved + int64(len(w.unmoved))
	w.mu.Unlock()
	return in.Put(Delivery{Chunk: last, Below: below})
}

func (w *watcher) acknowledge(below int64) (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for ; w.moved < below && err == nil; w.moved, w.unmoved = w.moved+1, w.unmoved[1:] {
		if w.done != "" {
			err = w.move(w.unmoved[0])
		}
	}
	return err
}

// move puts a file among those that are done, under a name that is free. One that has changed since it was read stays.
func (w *watcher) move(read fs.FileInfo) error {
	name := read.Name()
	from, to := filepath.Join(w.path, name), filepath.Join(w.done, name)
	if info, gone := os.Stat(from); gone != nil || !isUnchanged(read, info) {
		return nil
	}
	for n := 2; ; n++ {
		if _, free := os.Lstat(to); free != nil {
			delete(w.files, name)
			return os.Rename(from, to)
		}
		to = filepath.Join(w.done, fmt.Sprintf("%d-%s", n, name))
	}
}
