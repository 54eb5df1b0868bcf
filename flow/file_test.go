package flow_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	_ "github.com/millrace-bench/millrace/apps"
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/flow"
	_ "github.com/millrace-bench/millrace/flow/stock"
	"github.com/millrace-bench/millrace/generator"
	"github.com/millrace-bench/millrace/internal/clitest"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/testkit"
	"github.com/millrace-bench/millrace/topology"
)

func job(t *testing.T, text, input string, set ...string) testkit.Job {
	return testkit.Job{App: clitest.File(t, "t.yaml", text), Input: input, Set: set}
}

// refusal returns the faults of a file, each after its line.
func refusal(t *testing.T, name, text string) []string {
	path := clitest.File(t, name, text)
	_, err := topology.Find(path)
	if err == nil {
		_, err = testkit.Try(t, testkit.Job{App: path, Records: 1})
	}
	if err == nil {
		t.Fatalf("this ran:\n%s", text)
	}
	return strings.Split(strings.ReplaceAll(err.Error(), path+":", ""), "\n")
}

func TestEachFaultIsNamedOnceByItsLine(t *testing.T) {
	const head, tail = "spouts:\n  in: {generator: SensorGenerator}\nbolts:\n", "\nsinks: {out: {}}\n"
	const fields = "device_id (text), timestamp (time), value (float)"
	for bolts, want := range map[string][]string{
		"  a: {bolt: log, from: [in, b]}\n  b: {bolt: log}": {"4: a -> b -> a is a cycle, want from: to name only what comes before a"},
		"  a: {bolt: log, from: [in, a]}":                   {"4: a -> a is a cycle"},
		"  a: {bolt: cuont}":                                {`4: the bolt of a is "cuont", want bolt: and one of batch, count, filter, `},
		"  a: {by: value}":                                  {`4: the bolt of a is ""`},
		"  a: {bolt: log, from: inn}":                       {`4: from is "inn", want one or a list of the spouts and bolts: in; did you mean in?`},
		"  a: {bolt: log, from: out}":                       {`4: from is "out"`},
		"  a: {bolt: log}\n  b: {bolt: log, from: in}":      {"4: nothing takes the events of a"},
		"  a: {bolt: log}\n  a: {bolt: log}":                {`5: "a" is here and in line 4`},
		"  In: {bolt: log}":                                 {"4: In has the same keys as the spout in line 2"},
		"  a.b: {bolt: log}":                                {`4: a bolt is named "a.b"`},
		"  a: log":                                          {"4: a holds a list or a single value"},
		"  a:\n    bolt: count\n    bye: value":             {"6: bye is not a setting of count, want by, into, threads, when, from; did you mean by?"},
		"  a:\n    bolt: count\n    by: device":             {`6: by is "device", want one of the fields ` + fields},
		"  a: {bolt: count, by: [value, value]}":            {"4: by is \"value, value\", want value only once"},
		"  a: {bolt: count, threads: 2}":                    {`4: threads is "2", but with no key a is one task`},
		"  a: {bolt: log, threads: two}":                    {`4: threads is "two", want a whole number from 1 to 256`},
		"  a: {bolt: split}":                                {"4: field is body by default, want a field of type text among " + fields},
		"  a: {bolt: window, field: device_id}":             {`4: field is "device_id", which is of type text, want a field of type float or int among`},
		"  a: {bolt: window, size_sec: 10, slide_sec: 3}":   {`4: slide_sec is "3", want size_sec to be`},
		"  a: {bolt: count}\n  b: {bolt: count, by: count}": {"5: by is \"count\", but the results have another field named count"},
		"  a: {bolt: filter}":                               {"4: where is not set, want an expression over " + fields},
		"  a: {bolt: filter, where: valu > 1}":              {`4: where is "valu > 1", but unknown name valu, at character 1; want an expression over ` + fields + "; did you mean value?"},
		"  a: {bolt: filter, where: device_id > 1}":         {`4: where is "device_id > 1", but invalid operation: > (mismatched types string and int)`},
		"  a: {bolt: filter, where: value + 1}":             {`4: where is "value + 1", which is of type float, want a condition`},
		"  a: {bolt: log, when: value >}":                   {`4: when is "value >", which is no expression`},
		"  a: {bolt: log, when: now().Year() > 1}":          {`4: when is "now().Year() > 1", but now may differ from run to run`},
		"  a: {bolt: log, when: !value }":                   {"4: YAML takes ! for a tag"},
		"  a:\n    bolt: log\n    when: ! (value > 1)":      {"6: YAML takes ! for a tag"},
		"  a:\n    bolt: transform\n    set:\n      x: 1\n      y: fromJSON(device_id)\n    keep: y": {`8: y is "fromJSON(device_id)", which is not surely one text`},
		"  a: {bolt: count}\n  b: {bolt: log, from: [in, a]}":                                        {"5: in emits " + fields + ", and a emits count (int); want the same fields in both"},
		"  a: {bolt: nope}\n  b: {bolt: top, n: 0}\n  c: {bolt: split, from: in, field: value}":      {"4: the bolt of a", `5: n is "0"`, `6: field is "value"`},
		"  a:\n\tbolt: log": {"5: the YAML is broken"},
	} {
		got := refusal(t, "t.yaml", head+bolts+tail)
		for i := range max(len(got), len(want)) {
			if len(got) != len(want) || !strings.HasPrefix(got[i], want[i]) {
				t.Errorf("%s\ngave %q\nwant %q", bolts, got, want)
				break
			}
		}
	}
}

func TestFaultsOfSpoutsSinksAndTheWholeFile(t *testing.T) {
	bomb := "x-0: &a0 [a, a, a, a, a, a, a, a, a]\n"
	for i := range 12 {
		bomb += fmt.Sprintf("x-%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	many := "spouts: {in: {}}\nsinks:\n"
	for i := range 300 {
		many += fmt.Sprintf("  s%d: {}\n", i)
	}
	const in, out = "spouts: {in: {}}\n", "\nsinks: {out: {}}"
	for _, c := range [][3]string{
		{"t.yaml", "", "1: the file holds no topology"},
		{"t.json", " ", "1: the file holds no topology"},
		{"t.yaml", in, "1: the file has no sinks"},
		{"t.yaml", in + "bolt: {}" + out, `2: "bolt" is not a key of a topology file`},
		{"t.yaml", in + "name: wc" + out, `2: name is "wc"`},
		{"t.yaml", in + "settings: {topology.batch_size: 0}" + out, `2: topology.batch_size is "0"`},
		{"t.yaml", in + "settings: {flow.spout.rat: 1}" + out, `2: flow.spout.rat is not a setting; did you mean flow.spout.rate?`},
		{"t.yaml", in + "---" + out, "2: a second document"},
		{"t.yaml", "spouts: {in: {class: KafkaSpot}}" + out, `1: class is "KafkaSpot", want FileSpout`},
		{"t.yaml", "spouts: {in: {parser: CsvParsr, path: x}}" + out, `1: parser is "CsvParsr", want `},
		{"t.yaml", "spouts: {in: {parser: SensorParser, generator: TweetGenerator}}" + out, `1: generator is "TweetGenerator", want SensorGenerator`},
		{"t.yaml", "spouts: {in: {parser: JsonPathParser}}" + out, "1: in has no input"},
		{"t.yaml", "spouts: {in: {parser: TrackingParser}}" + out, "want flow.RegisterRecord called for that type"},
		{"t.yaml", "spouts: {in: {pth: x}}" + out, "1: pth is not a setting of a spout, want one that bench-submit list spouts shows; did you mean path?"},
		{"t.yaml", "spouts: {in: {parser: JsonPathParser, path: x, parser.fields: {a: integer}}}" + out, `1: parser.fields is "a=integer", want a list`},
		{"t.yaml", in + "sinks:\n  out: {class: KafkaSink}", "3: kafka.sink.topic is not set, want the topic"},
		{"t.yaml", in + "sinks:\n  out: {fields: bdy}", `3: fields is "bdy", want one of the fields body (text); did you mean body?`},
		{"t.yaml", in + "sinks:\n  out: {class: KafkaSink, kafka: {sink: {topic: t, field.key: id}}}", `3: kafka.sink.field.key is "id", want one of the results' fields: body`},
		{"t.yaml", bomb, "2: the file is too large once its aliases are written out"},
		{"t.yaml", "x-a: &a " + strings.Repeat("a", 200_000) + "\nx-b: [*a, *a, *a, *a, *a, *a]", "2: the file is too large once"},
		{"t.yaml", "x-a: &a [*a]", "1: the values are nested too deep"},
		{"t.yaml", "x-a: " + strings.Repeat("[", 5000) + strings.Repeat("]", 5000), "1: the values are nested too deep"},
		{"t.json", strings.Repeat("[", 100_000), "1: the values are nested too deep"},
		{"t.json", `{"` + strings.Repeat("k", 1000) + `":1}`, "1: a key has 1000 bytes"},
		{"t.yaml", many, "202: s199 is one too many"},
		{"t.yaml", strings.Repeat("#", 300_000), "is too large for a topology file, want up to 256 KiB"},
		{"t.json", "{\n\"spouts\": {\"in\": {}},\n\"sinks\": {\"out\": {},}\n}", "3: the JSON is broken"},
		{"t.json", "{\n\"spouts\": {\"in\": {}},\n\"sinks\": {\"out\": {\n\"when\": \"body\"}}\n}", `4: when is "body", which is of type text`},
		{"t.json", `{"spouts": {"in"`, "1: the JSON is broken"},
	} {
		if got := refusal(t, c[0], c[1]); len(got) != 1 || !strings.HasPrefix(got[0], c[2]) && !strings.HasSuffix(got[0], c[2]) {
			t.Errorf("%.200s\ngave %q\nwant %q", c[1], got, c[2])
		}
	}
}

func TestAFileMaySpellOneTopologyInManyWays(t *testing.T) {
	const asYAML = `x-cut: &cut {bolt: split, into: other}
spouts:
  in:
bolts:
  words:
    <<: *cut
    into: w
    separator: " "
  sized:
    bolt: transform
    set:
      n: |
        // in bytes
        len(w)
      w: upper(w)
sinks:
  out:
`
	const asJSON = "{\n\t\"spouts\": {\"in\": null},\n\t\"bolts\": {\"words\": {\"bolt\": \"split\", \"into\": \"w\", \"separator\": \"space\", \"threads\": 2},\n" +
		"\t\t\"sized\": {\"bolt\": \"transform\", \"set\": {\"n\": \"len(w)\", \"w\": \"upper(w)\"}}},\n\t\"sinks\": {\"out\": {\"from\": [\"sized\"]}}\n}\n"
	for name, text := range map[string]string{"my first.YML": asYAML, "t.json": asJSON} {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for _, saved := range []string{text, "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), wide} {
			o := testkit.Run(t, testkit.Job{App: clitest.File(t, name, saved), Input: "a b,c\n"})
			testkit.SameRows(t, o.Rows(""), []string{`{"w":"A","n":1}`, `{"w":"B,C","n":3}`})
		}
	}
}

func TestStreamsFanOutByConditionAndJoin(t *testing.T) {
	j := job(t, `
spouts:
  csv: {parser: DelimitedParser, parser.fields: {who: text, n: int, ok: bool}}
  json: {parser: JsonPathParser, parser.fields: [ok=bool, n=int, who=text], parser.paths: {who: user.name}}
sinks:
  small: {when: n < 3, fields: [n, who]}
  good: {when: ok, fields: [who, ok], class: ConsoleSink}
  lines: {from: csv, fields: body}
`, "", "flow.small.when=n < 2")
	j.Inputs = map[string]string{"csv": "ok,n,who\nyes,1,ann\nno,2,bo\n", "json": `{"user":{"name":"cy"},"n":0,"ok":false}`}
	o := testkit.Run(t, j)
	testkit.SameRows(t, o.Rows("small"), []string{`{"n":1,"who":"ann"}`, `{"n":0,"who":"cy"}`})
	testkit.SameRows(t, o.Rows("lines"), []string{`{"body":"yes,1,ann"}`, `{"body":"no,2,bo"}`})
	if o.Console != "who=ann, ok=true\n" {
		t.Errorf("the console has %q", o.Console)
	}
}

func TestEveryParserAndGeneratorCanFeedAFile(t *testing.T) {
	for _, part := range generator.Generators.Parts() {
		j := job(t, "spouts: {in: {generator: "+part.Name+"}}\nsinks: {out: {}}", "")
		j.Records = 20
		if rows := testkit.Run(t, j).Rows(""); len(rows) != 20 || len(rows[0]) < 10 {
			t.Errorf("%s gave %q", part.Name, rows)
		}
	}
	for _, part := range parser.Parsers.Parts() {
		if part.Name == "TrackingParser" { // its records are its application's alone
			continue
		}
		o, err := testkit.Try(t, job(t, "spouts: {in: {parser.header: false, parser: "+part.Name+"}}\nsinks: {out: {}}", "1\n1\n"))
		if o == nil || o.Result == nil || o.Records+o.Rejected == 0 {
			t.Errorf("%s saw no line: %v", part.Name, err)
		}
	}
}

var gapLimit = config.Int("above", 0, config.From(0), "the gap to pass over")

// order is a record type of a user's own.
type order struct {
	ID    uint16   `json:"id"`
	Price float32  `json:"price"`
	Paid  bool     `json:"paid"`
	Items []string `json:"items"`
}

func TestAUsersRecordBecomesAnEvent(t *testing.T) {
	o := testkit.Run(t, job(t, "spouts: {in: {generator: OrderGenerator, generator.count: 1}}\nsinks: {out: {}}", ""))
	testkit.SameRows(t, o.Rows(""), []string{`{"id":7,"price":1.5,"paid":true}`})
}

func init() {
	flow.RegisterRecord[order]()
	generator.Register(config.Part{Name: "OrderGenerator"}, func(config.Scope) generator.Generator[order] {
		return generator.Generator[order]{Start: func(generator.Task) func(*order) bool {
			return func(o *order) bool { *o = order{ID: 7, Price: 1.5, Paid: true}; return true }
		}}
	})
	flow.Register(config.Part{Name: "gap", Settings: []config.Declared{gapLimit}}, func(s *flow.Setup) flow.Bolt {
		shape, gap := s.In.With("gap", flow.Int)
		above := int64(gapLimit.Get(s.Config))
		return flow.Keyed(shape, s.In.Fields, func(e *flow.Event, last *int64, out *flow.Out) {
			if result := *e; out.Time()-*last > above {
				gap.SetInt(&result, out.Time()-*last, out)
				out.Emit(result)
			}
			*last = out.Time()
		}, nil)
	})
}

func TestAUsersBoltIsNamedLikeAStockOne(t *testing.T) {
	o := testkit.Run(t, job(t, "spouts: {in: {}}\nbolts: {g: {bolt: gap, above: 1}}\nsinks: {out: {}}", "a\nb\nb\na\n"))
	testkit.SameRows(t, o.Rows(""), []string{`{"body":"a","gap":3}`})
}
