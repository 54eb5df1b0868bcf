// Package servertest finds the real servers of bin/services for the project's
// tests. A test whose server is down is skipped, or fails if CI=true.
package servertest

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

// Server is a server that is up.
type Server struct {
	t                   testing.TB
	Name                string
	Address, Host, Port string
}

// Need returns a server that other tests, of any package, may be using too.
// A test that needs several asks for them in alphabetical order.
func Need(t testing.TB, name string) Server { t.Helper(); return find(t, name, syscall.LOCK_SH) }

// Own returns a server that no other test uses until this one ends, so that it
// may be stopped. It is up again afterwards.
func Own(t testing.TB, name string) Server {
	t.Helper()
	s := find(t, name, syscall.LOCK_EX)
	t.Cleanup(func() { s.Do("start") })
	return s
}

func find(t testing.TB, name string, lockKind int) Server {
	t.Helper()
	lock(t, name, lockKind)
	out, err := services("address", name).Output()
	if err != nil {
		stop := t.Skipf
		if os.Getenv("CI") == "true" {
			stop = t.Fatalf
		}
		stop("%s is down; run bin/services start %[1]s", name)
	}
	s := Server{t: t, Name: name, Address: strings.TrimSpace(string(out))}
	if s.Host, s.Port, err = net.SplitHostPort(s.Address); err != nil {
		t.Fatal(err)
	}
	return s
}

// lock holds a file for each server and folder of servers, until the test ends.
func lock(t testing.TB, name string, kind int) {
	t.Helper()
	folder := os.Getenv("MILLRACE_SERVICES_DIR")
	if folder == "" {
		folder = root()
	}
	path := filepath.Join(os.TempDir(), fmt.Sprintf("millrace-%s-%x.lock", name, crc32.ChecksumIEEE([]byte(folder))))
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	if err := syscall.Flock(int(file.Fd()), kind); err != nil {
		t.Fatal(err)
	}
}

func root() string {
	_, self, _, _ := runtime.Caller(0)
	return filepath.Join(self, "..", "..", "..")
}

func services(args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(root(), "bin", "services"), args...)
	cmd.Dir = root()
	return cmd
}

// Do runs a command of bin/services, such as kill, start or restart, on a server that the test owns.
func (s Server) Do(command string) {
	s.t.Helper()
	s.run(services(command, s.Name))
}

// Client runs the server's own client with the text as its input, and returns its output.
func (s Server) Client(input string, args ...string) string {
	s.t.Helper()
	cmd := services(append([]string{"client", s.Name}, args...)...)
	cmd.Stdin = strings.NewReader(input)
	return s.run(cmd)
}

func (s Server) run(cmd *exec.Cmd) string {
	s.t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("%v: %v\n%.2000s%.4000s", cmd.Args, err, out, &stderr)
	}
	return string(out)
}

// Unique returns a name that no other run has used, fit for a topic, key, queue, table or index.
func Unique() string { return "t" + strings.ToLower(rand.Text()[:12]) }

// FreePort returns a port on loopback where nothing listens.
func FreePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}
