package bargainindex_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/millrace-bench/millrace/cli"
	"github.com/millrace-bench/millrace/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m, cli.Main) }

func TestAboutASixthOfTheGeneratedQuotesAreBargains(t *testing.T) {
	if n := clitest.Verified(t, "bi", "--records", "100000").Sinks["sink"].Count; n < 7000 || n > 9000 {
		t.Errorf("%d of 50000 quotes are reported, want about 16%%", n)
	}
}

func downloads(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

const header = "Date,Open,High,Low,Close,Volume\n"

func TestDownloadsAreSortedAndJoined(t *testing.T) {
	folder := downloads(t, map[string]string{
		"A.csv":     header + "2024-01-03,8,10,8,10,2\n2024-01-04,null,null,null,null,null\n2024-01-02,10,10,10,10,5\n",
		"B.CSV":     "\ufeff\r\nvolume, close,Note,LOW,high,open,Datetime\r\n1,22,x,22,22,22,2024-01-02 09:30:00-05:00\r\n3,20,,20,20,20,2024-01-02 09:31:00-05:00\r\n",
		"notes.txt": "not a download",
	})
	a := fmt.Sprintf(`{"stock":"A","price":9,"volume":2,"bargain_index":%v}`, 2*math.E)
	b := fmt.Sprintf(`{"stock":"B","price":20,"volume":3,"bargain_index":%v}`, 3*math.E*math.E)
	const offered = 20 * (0.9 + 0.2*0.27860113025513866) // the third draw of seed 42
	offer := fmt.Sprintf(`{"stock":"B","price":%v,"volume":1,"bargain_index":%v}`, offered, math.Exp(20.5-offered))
	for _, c := range []struct{ settings, want []string }{
		{[]string{"bi.spout.class=StockPriceSpout"}, []string{a, b}},
		{[]string{"bi.spout.class=StockPriceSpout", "bi.spout.symbols= A"}, []string{a}},
		{[]string{"bi.spout.class=TradeQuoteSimulatedSpout", "bi.spout.symbols=B", "bi.generator.seed=42"}, []string{offer}},
	} {
		out := filepath.Join(t.TempDir(), "out")
		flags := []string{"--input", folder}
		for _, setting := range slices.Concat(c.settings, []string{"bi.sink.path=" + out, "bi.sink.formatter=JsonFormatter"}) {
			flags = append(flags, "--set", setting)
		}
		clitest.Verified(t, "bi", flags...)
		clitest.SameRows(t, clitest.Lines(t, out), c.want)
	}
}

func TestFaultyDownloadsNameTheirCause(t *testing.T) {
	run := func(text string, flags ...string) clitest.Outcome {
		folder := downloads(t, map[string]string{"A.csv": text})
		return clitest.Run(t, append([]string{"bi", "local", "--set", "bi.spout.class=StockPriceSpout", "--input", folder}, flags...)...)
	}
	run(header+"2024-01-02,1,1,1,1,1\n2024-01-03,1,0,1,1,1\n").Want(0, `A.csv:3: High is "0"`)
	run("Date,Open,High,Low,Close\n").Want(1, "A.csv:1", "a column Volume")
	run("Date;Open;High;Low;Close;Volume\n").Want(1, "semicolons")
	run("Date,Open,High,Low,Close,Volume,Note\r2024-01-02,1,1,1,1,1,\r").Want(1, "CR alone")
	run("").Want(1, "A.csv is empty")
	run(header, "--set", "bi.spout.symbols=A,B").Want(1, "no file B.csv")
	clitest.Run(t, "bi", "local", "--set", "bi.spout.class=StockPriceSpout").Want(2, "bi.spout.path", "download")
	clitest.Run(t, "bi", "local", "--input", "quotes=quotes.csv").Want(2, "only one of the two spouts")
}
