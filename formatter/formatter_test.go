package formatter_test

import (
	"math"
	"testing"

	"github.com/millrace-bench/millrace/testkit"
)

type item struct {
	On bool `json:"on"`
	N  int8 `json:"n"`
}

type result struct {
	Text   string    `json:"text"`
	Floats []float64 `json:"floats"`
	Items  []item    `json:"items"`
}

func TestFormatters(t *testing.T) {
	tuple := result{"a \"b\"\r\n\x1b[2Jé", []float64{1e7, 0.1, 1e-7, 1e21, math.NaN()}, []item{{true, -3}, {}}}
	basic := `text=a "b"\r\n\x1b[2Jé, floats=[10000000, 0.1, 1e-07, 1e+21, NaN], items=[{on=true, n=-3}, {on=false, n=0}]`
	for name, want := range map[string]string{
		"BasicFormatter": basic,
		"storm.applications.sink.formatter.FullInfoFormatter": "source: bolt:2, stream: default, id: {}, values: [" + basic + "]",
		"jsonformatter": `{"text":"a \"b\"\r\n\u001b[2Jé","floats":[10000000,0.1,1e-07,1e+21,null],"items":[{"on":true,"n":-3},{"on":false,"n":0}]}`,
	} {
		if got := testkit.Format(t, name, tuple); got != want {
			t.Errorf("%s\n got %s\nwant %s", name, got, want)
		}
	}
}
