package parser_test

import (
	"strings"
	"testing"

	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/testkit"
)

func TestAdColumnsAndTheirLimits(t *testing.T) {
	p := testkit.Parser[record.AdSession](t, "AdEventParser")
	for line, fault := range map[string]string{
		"1000000|1000000|any text|9223372036854775807|5|6|7|8|9|10|11|12": "",
		"0|0||4|5|6|7|8|9|10|11|12":                                       "",
		"1000001|1|u|4|5|6|7|8|9|10|11|12":                                `clicks is "1000001"`,
		"1|+1|u|4|5|6|7|8|9|10|11|12":                                     `impressions is "+1"`,
		"1|1|u|9223372036854775808|5|6|7|8|9|10|11|12":                    "adId is",
		"1|1|u|4|5|6|7|8|9|10|11|":                                        `userId is ""`,
		"1,1,u,4,5,6,7,8,9,10,11,12":                                      "it seems to use commas",
	} {
		line = strings.ReplaceAll(line, "|", "\t")
		switch got, err := p.Parse(line, nil); {
		case fault == "" && (err != nil || string(p.(parser.Writer[record.AdSession]).Append(nil, &got[0])) != line):
			t.Errorf("%q gives %+v, %v; want it to be written back the same", line, got, err)
		case fault != "" && (err == nil || len(got) > 0 || !strings.Contains(err.Error(), fault)):
			t.Errorf("%q gives %+v, %v; want the fault %s", line, got, err, fault)
		}
	}
}
