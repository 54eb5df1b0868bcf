package formatter

import (
	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/topology"
	"github.com/millrace-bench/millrace/topology/schema"
)

func init() {
	Register(config.Part{Name: "BasicFormatter", Summary: "`word=the, count=3`"}, newBasic)
}

var plain = style{comma: ", ", label: func(name string) string { return name + "=" }, text: AppendText, float: AppendFloat}

func newBasic(_ config.Scope, tuples *schema.Type) (Formatter, error) {
	p := plain.printer(tuples)
	return func(text []byte, tuple schema.Value, _ topology.Sender) []byte { return p.fields(text, tuple) }, nil
}
