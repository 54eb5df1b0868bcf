package bridge

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

//go:embed java
var commonSources embed.FS

// Toolchain says how to get an engine's jars and compile its adapter.
type Toolchain struct {
	Name      string   // for people, as Flink
	Home      string   // the variable that names an installation, whose lib folder has the jars
	Artifacts []string // what Maven resolves if there is none, each as GROUP:ARTIFACT:VERSION
	Release   int      // the oldest Java that the engine runs on
	Sources   fs.FS    // the adapter's .java files, at any depth; the bridge adds its own
}

// Java is an engine and its adapter, ready to run.
type Java struct {
	Executable string
	Jars       []string // the engine's own
	Classes    string   // the folder of the compiled adapter
}

// Prepare resolves the jars and compiles the adapter, or finds both in the
// user's cache. It tells log of whatever takes time.
func (t *Toolchain) Prepare(ctx context.Context, log io.Writer) (*Java, error) {
	java, err := t.jdkTool("java")
	if err != nil {
		return nil, err
	}
	jars, err := t.Jars(ctx, log)
	if err != nil {
		return nil, err
	}
	sources, err := readSources(commonSources, t.Sources)
	if err != nil {
		return nil, err
	}
	classes, err := t.cached("classes", fmt.Sprint(t.Release, jars, sources), func(scratch, made string) error {
		return t.compile(ctx, log, jars, sources, scratch, made)
	})
	return &Java{Executable: java, Jars: jars, Classes: classes}, err
}

func (t *Toolchain) jdkTool(name string) (string, error) {
	where := "on PATH"
	if home := os.Getenv("JAVA_HOME"); home != "" {
		name, where = filepath.Join(home, "bin", name), "in JAVA_HOME, "+home
	}
	tool, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%s needs a JDK, and there is no %s %s; install version 17 or later (apt install openjdk-17-jdk-headless, or brew install openjdk@17)",
			t.Name, filepath.Base(name), where)
	}
	return tool, nil
}

// Jars returns the jars of the user's installation, or else those that Maven resolves.
func (t *Toolchain) Jars(ctx context.Context, log io.Writer) (jars []string, err error) {
	home := os.Getenv(t.Home)
	if home == "" {
		home, err = t.cached("jars", fmt.Sprint(t.Artifacts), func(scratch, made string) error { return t.resolve(ctx, log, scratch, made) })
	} else {
		home, err = filepath.Abs(home)
	}
	if err != nil {
		return nil, err
	}
	names, _ := fs.Glob(os.DirFS(home), "lib/*.jar") // the pattern is good
	for _, name := range names {
		jars = append(jars, filepath.Join(home, name))
	}
	if len(jars) == 0 {
		return nil, fmt.Errorf("%s has no lib/*.jar, want %s to name an installation of %s, or to be unset", home, t.Home, t.Name)
	}
	return jars, nil
}

// cached returns a folder of the cache, which build fills if it is not there.
// It appears whole or not at all, so runs side by side need no lock.
func (t *Toolchain) cached(kind, recipe string, build func(scratch, made string) error) (string, error) {
	root, err := CacheFolder()
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256([]byte(recipe))
	folder := filepath.Join(root, fmt.Sprintf("%s-%s-%x", strings.ToLower(t.Name), kind, sum[:8]))
	if _, err := os.Stat(folder); err == nil {
		return folder, nil
	}
	scratch, err := os.MkdirTemp(root, "unfinished-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	made := filepath.Join(scratch, "made")
	if err := build(scratch, made); err != nil {
		return "", err
	}
	if err := os.Rename(made, folder); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return folder, nil
}

// CacheFolder returns this user's cache for the suite, and makes it if need be.
func CacheFolder() (string, error) {
	root, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for a cache: %w", err)
	}
	root = filepath.Join(root, "millrace")
	return root, os.MkdirAll(root, 0o700)
}

func (t *Toolchain) resolve(ctx context.Context, log io.Writer, scratch, made string) error {
	maven, err := exec.LookPath("mvn")
	if err != nil {
		return fmt.Errorf("%s's jars come from an installation or from Maven, and there is neither; set %s, or install Maven (apt install maven, or brew install maven)", t.Name, t.Home)
	}
	pom := "<project><modelVersion>4.0.0</modelVersion><groupId>millrace</groupId><artifactId>jars</artifactId><version>1</version><dependencies>"
	for _, artifact := range t.Artifacts {
		parts := strings.Split(artifact, ":")
		pom += fmt.Sprintf("<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>", parts[0], parts[1], parts[2])
	}
	if err := os.WriteFile(filepath.Join(scratch, "pom.xml"), []byte(pom+"</dependencies></project>"), 0o600); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, maven, "--batch-mode", "--quiet", "dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory="+filepath.Join(made, "lib"))
	cmd.Dir = scratch
	return runStep(ctx, log, "resolving "+t.Name+"'s jars with Maven", cmd)
}

// readSources returns the text of each .java file by its name.
func readSources(trees ...fs.FS) (map[string]string, error) {
	sources := map[string]string{}
	for _, tree := range trees {
		err := fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(name) != ".java" {
				return err
			}
			text, err := fs.ReadFile(tree, name)
			sources[name] = string(text)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return sources, nil
}

func (t *Toolchain) compile(ctx context.Context, log io.Writer, jars []string, sources map[string]string, scratch, made string) error {
	javac, err := t.jdkTool("javac")
	if err != nil {
		return err
	}
	// The two checks left out are about the engines' jars, not these sources.
	args := []string{"-proc:none", "-Xlint:all,-path,-classfile", "-encoding", "UTF-8", "--release", strconv.Itoa(t.Release), "-cp", classPath(jars...), "-d", made}
	for name, text := range sources {
		file := filepath.Join(scratch, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o600)); err != nil {
			return err
		}
		args = append(args, file)
	}
	return runStep(ctx, log, "compiling the adapter for "+t.Name, exec.CommandContext(ctx, javac, args...))
}

func classPath(entries ...string) string { return strings.Join(entries, string(os.PathListSeparator)) }

// runStep runs a slow command, and shows that it is still running.
func runStep(ctx context.Context, log io.Writer, doing string, cmd *exec.Cmd) error {
	fmt.Fprintf(log, "%s (first use only)\n", doing)
	var output tail
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, time.Second
	ended, ticker := make(chan error), time.NewTicker(10*time.Second)
	defer ticker.Stop()
	go func() { ended <- cmd.Run() }()
	for began := time.Now(); ; {
		select {
		case <-ticker.C:
			fmt.Fprintf(log, "%s: %.0f s so far\n", doing, time.Since(began).Seconds())
		case err := <-ended:
			switch {
			case ctx.Err() != nil:
				return ctx.Err()
			case err != nil:
				return fmt.Errorf("%s: %w\n%s", doing, err, &output)
			case strings.Contains(output.String(), "warning"):
				fmt.Fprintln(log, &output)
			}
			return nil
		}
	}
}
