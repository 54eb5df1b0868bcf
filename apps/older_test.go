package apps_test

import (
	"path/filepath"
	"testing"

	"github.com/millrace-bench/millrace/internal/clitest"
)

func TestDSPBenchsOtherSpellingsTakeEffect(t *testing.T) {
	volumes := filepath.Join(t.TempDir(), "volumes")
	result := clitest.Verified(t, "lp", "--records=50", "--set=lp.volume.sink.path="+volumes, "--set=geoip.instance=geoip2")
	if got, want := len(clitest.Lines(t, volumes)), result.Sinks["count"].Count; got == 0 || int64(got) != want {
		t.Errorf("the sink named volume wrote %d results, want %d", got, want)
	}
	clitest.Run(t, "ca", "local", "--set=geoip2.db=missing.mmdb").Want(1, `geoip2.db is "missing.mmdb"`)

	usage := clitest.File(t, "usage.csv", "m_1,10,40,90,,,1,1,2\n")
	clitest.Verified(t, "mo", "--set=mo.source.class=flink.source.FileSource", "--set=mo.source.path="+usage)
}
