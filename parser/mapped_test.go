package parser_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	_ "github.com/millrace-bench/millrace/apps"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/sink"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/testkit"
	"github.com/millrace-bench/millrace/topology"
)

func init() {
	topology.Register(topology.App{Name: "readings", Prefix: "readings", Wire: func(t *topology.Topology) {
		sink.To(sink.Spec{}, spout.From[record.Reading](t, spout.Spec{Parser: "SensorParser"}))
	}})
}

// mappedJob parts the settings at |, and the first names the parser.
func mappedJob(app, input, settings string) testkit.Job {
	return testkit.Job{App: app, Input: input, Set: strings.Split("app.spout.parser="+strings.ReplaceAll(settings, "|", "|app.parser."), "|")}
}

func TestParsersBySettingsReadOneRecordInManyForms(t *testing.T) {
	want := []record.Reading{{DeviceID: "a b", Timestamp: 1709289000000, Value: 1.5}}
	for _, c := range [][2]string{
		{"CsvParser", "device_id,timestamp,value\na b,2024-03-01T10:30:00Z,1.5"},
		{"CsvParser", "\uFEFF\r\nValue, Other ,Device ID,TIMESTAMP,\r\n,,,,\r\n 1.5 ,\"x,\"\"y\"\"\", \"a b\",2024-03-01 11:30+01\r\n"},
		{"CsvParser|separator=semicolon|decimal_comma=true|time_format=02.01.2006 15:04|time_zone=Europe/Paris|columns=device_id=Gerät,value=3", "timestamp;Gerät;x\n01.03.2024 11:30;a b;1,5"},
		{`CsvParser|separator=\t|header=false|time_format=seconds`, "a b\t1709289000.0004\t15e-1\tmore"},
		{"CsvParser|separator=tab|quotes=false|header=false|time_format=ns|columns=value=4", "a b\t1709289000000999999\t5\" nail\t1.5"},
		{"CsvParser|time_zone=Asia/Tokyo", "device_id,timestamp,value\na b,2024-03-01 19:30:00,1.5"},
		{"JsonPathParser|time_format=ms", `{"value":"1.5","x":[{}],"timestamp":1709289000000,"device_id":"a\u0020b"}`},
		{`JsonPathParser|paths=device_id=$.d.ids[1],value=d.v\.1.0,timestamp=t`, `{"d":{"ids":[0,"a b",2],"v.1":[1.5]},"t":"2024-03-01T05:30:00.000-05:00"}`},
	} {
		o := testkit.Run(t, mappedJob("readings", c[1], c[0]))
		if got := testkit.Results[record.Reading](o, ""); !slices.Equal(got, want) || o.Rejected > 0 {
			t.Errorf("%s read %q as %v; %s", c[0], c[1], got, o.Remarks())
		}
	}
}

func TestOptionalFieldsMayBeMissing(t *testing.T) {
	want := []record.Reading{{DeviceID: "a"}, {DeviceID: "b", Timestamp: 1}}
	for name, input := range map[string]string{"CsvParser": "device_id,value\na,\nb,", "JsonPathParser": `{"device_id":"a","value":null}` + "\n" + `{"device_id":"b"}`} {
		if got := testkit.Results[record.Reading](testkit.Run(t, mappedJob("readings", input, name+"|optional=timestamp,value")), ""); !slices.Equal(got, want) {
			t.Errorf("%s gave %v", name, got)
		}
	}
}

func TestParsersBySettingsNameWhatIsWrong(t *testing.T) {
	const header = "device_id,timestamp,value\n"
	for _, c := range [][4]string{
		{"readings", "CsvParser", "device_id;timestamp;value\na;2024-03-01;1", "it seems to use semicolons"},
		{"readings", "CsvParser", "a,2024-03-01,1\na,2024-03-01,1", "want a header with the column device_id"},
		{"readings", "CsvParser", "value," + header + "1,a,2024-03-01,1", "two columns named value"},
		{"readings", "CsvParser", header + "a,2024-03-01,1,5", "input:2: the line has 4 fields, want 3"},
		{"readings", "CsvParser", header + `a,2024-03-01,"1,5"`, "parser.decimal_comma"},
		{"readings", "CsvParser|decimal_comma=true", header + "a,2024-03-01,1.500", "want a decimal number with a comma"},
		{"readings", "CsvParser", header + "a,01/02/2024,1", "parser.time_format"},
		{"readings", "CsvParser|time_format=seconds", header + "a,1709289000000,1", "up to the year 9999"},
		{"readings", "CsvParser", header + "a,2024-03-01,", "parser.optional"},
		{"readings", "CsvParser", header + "\"a\nb\",2024-03-01,1", "not closed"},
		{"readings", "CsvParser", header + header, "repeats the header"},
		{"readings", "CsvParser|columns=valu=2", "x", "did you mean value?"},
		{"readings", "CsvParser|columns=value=0", "x", "want column numbers from 1"},
		{"readings", "CsvParser|columns=value=v|header=false", "x", "no header to find v in"},
		{"readings", "CsvParser|columns=device_id=1,timestamp=2,value=3", "a,2024-03-01,1", "want it set, to true or false"},
		{"readings", "CsvParser|separator=::", "x", "want one ASCII character"},
		{"readings", "CsvParser|time_format=yyyy-MM-dd", "x", "such as `02/01/2006 15:04`"},
		{"readings", "CsvParser|fields=a=int", "x", "fields are device_id, timestamp, value"},
		{"readings", "JsonPathParser", `{"Device_id":"a"}`, "input:1: device_id is missing or null"},
		{"readings", "JsonPathParser", `[{"device_id":"a"}]`, "want a JSON object"},
		{"readings", "JsonPathParser|paths=value=a.b", `{"a":{"b":`, "cut short"},
		{"readings", "JsonPathParser|paths=value=a.b,device_id=a", "x", "one within the other"},
		{"vs", "CsvParser|header=false", "1,2,2024-03-01,3000000000,true", "fits int32"},
		{"vs", "CsvParser|header=false", "1,2,2024-03-01,1.000,true", "want a whole number"},
		{"lr", "CsvParser|header=false|time_format=seconds", "0,1,1,50,0,9,0,1,5280,0,0", "lane is 9, want 0 to 4"},
		{"tm", "CsvParser|header=false", "v,2024-03-01,5,91,0", "lat is 91"},
		{"fd", "CsvParser|header=false", `c,"t,XYZ"`, "XYZ"},
	} {
		testkit.Refused(t, mappedJob(c[0], c[2], c[1]), c[3])
	}
}

func TestAHeaderReachesEveryParsingGoroutine(t *testing.T) {
	const lines = 20_000 // several chunks
	job := mappedJob("readings", "value,timestamp,device_id\n"+strings.Repeat("2,2024-03-01,some-device\n", lines), "CsvParser")
	job.Parallelism = 3
	if o := testkit.Run(t, job); o.Records != lines || o.Rejected > 0 {
		t.Errorf("%d records; %s", o.Records, o.Remarks())
	}
}

func TestEveryApplicationTakesBothParsers(t *testing.T) {
	for _, app := range topology.Apps() {
		for _, name := range []string{"DelimitedParser", "JsonPathParser"} {
			cfg, _ := config.Load("", fmt.Sprint(app.Prefix, ".spout.parser=", name))
			topology.Build(app, cfg, topology.Options{Inputs: map[string]string{"": "mapped_test.go"}})
			if _, err := cfg.Check(app.Prefix); err != nil {
				t.Errorf("%s, %s: %v", app.Name, name, err)
			}
		}
	}
}

// A message from a server is one line, even if it holds line ends.
func TestAQuotedMessageLeavesNothingForTheNext(t *testing.T) {
	cfg, err := config.Load("", "x.parser.header=false", "x.parser.time_format=ms")
	if err != nil {
		t.Fatal(err)
	}
	_, build, _ := config.Find[parser.New[record.Reading]](parser.Of[record.Reading]("SensorParser"), "CsvParser")
	p := build(cfg.Scope("x"))
	if got, err := p.Parse("\"a\",1,1\nb,2,2\n", nil); err == nil {
		t.Errorf("two rows in a message gave %v, want an error", got)
	}
	if got, err := p.Parse(`"c",3,3`, nil); err != nil || !slices.Equal(got, []record.Reading{{DeviceID: "c", Timestamp: 3, Value: 3}}) {
		t.Errorf("the next message gave %v, %v", got, err)
	}
}
