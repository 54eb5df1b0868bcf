package sink

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/millrace-bench/millrace/config"
)

// Path is the setting of a sink that writes files.
var Path = config.Text("sink.path", "",
	"the file; it may hold `%(taskid)`, `%(taskindex)`, `%(componentid)` and `%(hostname)`, and gets `.<taskindex>` if tasks would share it")

// Paths returns the file of each of the sink's tasks. It is a fault if one is
// an input of the run, or is also another task's.
func (s *Setup) Paths() []string {
	pattern := Path.Get(s.Config)
	paths := make([]string, s.Node.Tasks)
	if pattern == "" {
		Path.Fail(s.Config, "want the file to write")
		return paths
	}
	for task := range paths {
		if paths[task] = s.expand(pattern, task); len(paths) > 1 && s.expand(pattern, 0) == s.expand(pattern, 1) && !isDevice(paths[task]) {
			paths[task] += "." + strconv.Itoa(task)
		}
	}
	if strings.Contains(paths[0], "%(") {
		Path.Fail(s.Config, "want %%(taskid), %%(taskindex), %%(componentid) or %%(hostname) after a %%")
	}
	s.Topology.AfterWiring(func() { s.claim(paths) })
	return paths
}

func (s *Setup) expand(pattern string, task int) string {
	id, name := strconv.Itoa(s.Node.FirstTask+task), cmp.Or(s.Node.Key, s.Node.Name)
	host, _ := os.Hostname() // empty if the system has none
	return strings.NewReplacer(
		"%(taskid)", id, "%(id)", id, "%(taskindex)", strconv.Itoa(task),
		"%(componentid)", name, "%(name)", name, "%(hostname)", host,
	).Replace(pattern)
}

// claims maps each file that the run writes to its sink.
type claims map[string]string

func (s *Setup) claim(paths []string) {
	taken := config.Once(s.Config, func(config.Scope) claims { return claims{} })
	inputs := s.Config.Config().Inputs()
	for _, path := range paths {
		if isDevice(path) {
			continue
		}
		for _, key := range slices.Sorted(maps.Keys(inputs)) {
			if isPartOf(path, inputs[key]) {
				Path.Fail(s.Config, "which would write over or into the input %s (%s), want another place", inputs[key], key)
				return
			}
		}
		for other, owner := range taken {
			if sameFile(path, other) {
				Path.Fail(s.Config, "which %s also writes, want a file for each sink, as %%(componentid) gives", owner)
				return
			}
		}
		taken[path] = s.Node.Name
	}
}

// isDevice reports whether path is something like /dev/null, which holds nothing to lose.
func isDevice(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&os.ModeDevice != 0
}

// isPartOf reports whether reading input, a file or a folder, would read path.
func isPartOf(path, input string) bool {
	if input == "-" {
		input = "/dev/stdin"
	}
	entries, _ := os.ReadDir(input) // none, if it is no folder
	return sameFile(path, input) || sameFile(filepath.Dir(path), input) ||
		slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return sameFile(path, filepath.Join(input, entry.Name())) })
}

// sameFile sees through links, also for files that are yet to be made.
func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil || errB == nil {
		return errA == nil && errB == nil && os.SameFile(infoA, infoB)
	}
	a, b = filepath.Clean(a), filepath.Clean(b)
	return a == b || filepath.Base(a) == filepath.Base(b) && sameFile(filepath.Dir(a), filepath.Dir(b))
}
