package bargainindex_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	_ "github.com/millrace-bench/millrace/apps/bargainindex"
	"github.com/millrace-bench/millrace/testkit"
)

func TestAboutASixthOfTheGeneratedQuotesAreBargains(t *testing.T) {
	if n := testkit.Run(t, testkit.Job{App: "bi", Records: 100000}).Sinks["sink"].Count; n < 7000 || n > 9000 {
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
		got := testkit.Run(t, testkit.Job{App: "bi", Set: append(c.settings, "bi.spout.path="+folder)})
		testkit.SameRows(t, got.Rows(""), c.want)
	}
}

func TestFaultyDownloadsNameTheirCause(t *testing.T) {
	const class = "bi.spout.class=StockPriceSpout"
	job := func(text string, settings ...string) testkit.Job {
		return testkit.Job{App: "bi", Set: append(settings, class, "bi.spout.path="+downloads(t, map[string]string{"A.csv": text}))}
	}
	testkit.Run(t, job(header+"2024-01-02,1,1,1,1,1\n2024-01-03,1,0,1,1,1\n")).Remarked(`A.csv:3: High is "0"`)
	testkit.Refused(t, job("Date,Open,High,Low,Close\n"), "A.csv:1", "a column Volume")
	testkit.Refused(t, job("Date;Open;High;Low;Close;Volume\n"), "semicolons")
	testkit.Refused(t, job("Date,Open,High,Low,Close,Volume,Note\r2024-01-02,1,1,1,1,1,\r"), "CR alone")
	testkit.Refused(t, job(""), "A.csv is empty")
	testkit.Refused(t, job(header, "bi.spout.symbols=A,B"), "no file B.csv")
	testkit.Refused(t, testkit.Job{App: "bi", Set: []string{class}}, "bi.spout.path", "download")
	testkit.Refused(t, testkit.Job{App: "bi", Inputs: map[string]string{"quotes": ""}}, "only one of the two spouts")
}
