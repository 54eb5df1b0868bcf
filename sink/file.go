package sink

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/transform"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/topology"
)

const fileClass = "FileSink"

var fileEncoding = config.Charset("sink.encoding", "UTF-8", "the file's encoding; a character that it lacks fails the run")

func init() {
	Register(config.Part{
		Name:     fileClass,
		Aliases:  []string{"AsyncFileSink"},
		Summary:  "empties a file for each task, and writes a line a result",
		Settings: []config.Declared{Path, fileEncoding},
	}, func(setup *Setup) topology.OpenSink {
		line := setup.line(Basic)
		return openFiles(setup, func(topology.Env) Encoder { return line })
	})
}

func openFiles(setup *Setup, lines func(topology.Env) Encoder) topology.OpenSink {
	paths, charset := setup.Paths(), fileEncoding.Get(setup.Config)
	return func(env topology.Env) (topology.Writer, error) {
		path := paths[env.Task]
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return nil, fmt.Errorf("%s: %w", Path.Key(setup.Config), err)
		}
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", Path.Key(setup.Config), err)
		}
		w := &lineWriter{line: lines(env), to: file, close: file.Close}
		if charset != nil {
			var encoded io.WriteCloser = transform.NewWriter(file, charset.NewEncoder())
			w.to, w.close = encoded, func() error { return errors.Join(encoded.Close(), file.Close()) }
		}
		return w, nil
	}
}
