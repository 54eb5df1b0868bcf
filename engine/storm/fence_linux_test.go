package storm_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/internal/servertest"
)

const (
	insideNamespace = "TEST_INSIDE_NAMESPACE"
	ownAddress      = "192.0.2.1"
)

// The test runs again in a network namespace of its own, so every port there is one of ours.
func TestNoOtherHostReachesWhatWeStart(t *testing.T) {
	if os.Getenv(insideNamespace) != "" {
		probeFromAnotherHost(t)
		return
	}
	servertest.NeedJava(t, "STORM_HOME")
	t.Parallel()
	if err := exec.Command("unshare", "--map-root-user", "--net", "ip", "link", "add", "type", "veth").Run(); err != nil {
		servertest.GiveUp(t, "there is no iproute2, or no leave to make network namespaces")
	}
	// No jar can be fetched in there.
	shell(t, "../../bin/services install storm")
	clitest.Run(t, "classpath", "storm").Want(0)
	inside := exec.Command("unshare", "--map-root-user", "--net", os.Args[0], "-test.run", "^"+t.Name()+"$")
	inside.Env = append(os.Environ(), insideNamespace+"=1", "MILLRACE_SERVICES_DIR="+t.TempDir())
	if out, err := inside.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func probeFromAnotherHost(t *testing.T) {
	reaches := anotherHost(t)
	open, err := net.Listen("tcp", ":0")
	if err != nil {
		t.Fatal(err)
	}
	if !reaches(strconv.Itoa(open.Addr().(*net.TCPAddr).Port)) {
		t.Fatal("the other host does not reach even a port that is open")
	}
	open.Close()

	local := startEndless(t, "local --engine storm")
	t.Cleanup(func() { shell(t, "../../bin/services kill storm") })
	shell(t, "../../bin/services start storm")
	remote := startEndless(t, "remote --set topology.workers=2 --cluster "+servertest.Need(t, "storm").Address)
	// Two submitters, two ZooKeepers, Nimbus, the supervisor and two workers.
	listeners := strings.Split(strings.TrimSpace(shell(t, "ss --no-header --numeric --listening --tcp")), "\n")
	if len(listeners) < 8 {
		t.Errorf("want 8 listeners, got:\n%s", strings.Join(listeners, "\n"))
	}
	for _, listener := range listeners {
		if _, port, err := net.SplitHostPort(words(listener)[3]); err != nil || reaches(port) {
			t.Errorf("another host reaches %s", listener)
		}
	}

	for _, run := range []*endless{local, remote} {
		if err := run.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		_ = run.Wait() // it was killed
	}
	local.leavesNothing(t)
	remote.leavesNothing(t)
}

// anotherHost cables a second namespace to this one, and returns whether it can connect to a port here.
func anotherHost(t *testing.T) (reaches func(port string) bool) {
	holder := exec.CommandContext(t.Context(), "unshare", "--net", "sh", "-c", "echo && exec sleep 900")
	made, err := holder.StdoutPipe()
	if err == nil {
		err = holder.Start()
	}
	if err == nil {
		_, err = made.Read(make([]byte, 1))
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = holder.Wait() }) // the end of the test has killed it
	id := strconv.Itoa(holder.Process.Pid)
	shell(t, fmt.Sprintf(`ip link set lo up && ip link add here type veth peer name there netns %[1]s &&
		ip address add %[2]s/24 dev here && ip link set here up &&
		nsenter --target %[1]s --net sh -c 'ip address add 192.0.2.2/24 dev there && ip link set there up'`, id, ownAddress))
	return func(port string) bool {
		return exec.Command("nsenter", "--target", id, "--net", "bash", "-c", ": <>/dev/tcp/"+ownAddress+"/"+port).Run() == nil
	}
}

func shell(t *testing.T, script string) string {
	t.Helper()
	out, err := exec.Command("sh", "-c", script).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}
