package servertest

import (
	"os"
	"os/exec"
	"testing"
)

// NeedJava skips a test of an in-process cluster, or fails it if CI=true, unless
// there is a JDK, and either Maven or the installation that the variable home names.
func NeedJava(t testing.TB, home string) {
	t.Helper()
	if _, err := exec.LookPath("javac"); err != nil && os.Getenv("JAVA_HOME") == "" {
		GiveUp(t, "there is no JDK")
	}
	if _, err := exec.LookPath("mvn"); err != nil && os.Getenv(home) == "" {
		GiveUp(t, "there is no Maven, and "+home+" is not set")
	}
}

// GiveUp skips a test for want of something, or fails it if CI=true.
func GiveUp(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}
