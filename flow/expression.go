package flow

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	exprfile "github.com/expr-lang/expr/file"
	exprparser "github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/topology"
)

// streamTime is the name by which an expression reads its event's stream time.
const streamTime = "$time"

// unsteady are the names whose results depend on the clock or on the order of a Go map.
var unsteady = []string{"now", "keys", "values", "toPairs", "$env"}

var failedEvents = &topology.Tally{Name: "events left out because an expression failed", Events: true}

// Expression is a formula over an event's fields, in the language of expr-lang/expr. Tasks may share it.
type Expression struct {
	Kind Kind // of its result

	owner   string
	program *vm.Program
	fields  []*Field // that it reads
	timed   bool
}

// Formula declares a setting that is an expression.
func Formula(key, summary string) config.Setting[string] {
	return config.Custom(key, "", "an expression", summary, func(text string) (string, bool) { return text, true })
}

// Condition compiles a setting that must be true or false for each event of the input.
func (s *Setup) Condition(setting config.Setting[string]) *Expression {
	x, err := compile(s.Name, setting.Get(s.Config), s.In)
	if err == nil && x.Kind != Bool {
		err = fmt.Errorf("which is of type %s, want a condition, such as a comparison", x.Kind)
	}
	if err != nil {
		setting.Fail(s.Config, "%w", err)
	}
	return x
}

// Assignment gives a field the result of an expression.
type Assignment struct {
	*Expression
	To *Field
}

// Formulas declares a setting that maps names to expressions. As text, each NAME=EXPRESSION has a line.
func Formulas(key, summary string) config.Setting[string] {
	return config.Custom(key, "", "names, each with an expression", summary, func(text string) (string, bool) { return text, true })
}

// Assignments compiles a setting of [Formulas]. Each sees the fields of the
// input and those before it. It also returns the shape after the last.
func (s *Setup) Assignments(setting config.Setting[string]) (all []Assignment, shape Shape) {
	shape = s.In
	text, places := setting.Get(s.Config), s.items[setting.Declaration().Keys[0].Name]
	for i, item := range strings.Split(strings.ReplaceAll(text, continued, "\r"), "\n") {
		name, source, _ := strings.Cut(strings.ReplaceAll(item, "\r", "\n"), "=")
		name, source = strings.TrimSpace(name), strings.TrimSpace(source)
		x, err := compile(s.Name, source, shape)
		switch {
		case text == "":
			return nil, shape
		case !parser.FieldName.MatchString(name):
			err = errors.New("want a name of letters, digits and _, and then an expression")
		case len(shape.Fields) > parser.MaxFields && shape.Find(name) == nil:
			err = fmt.Errorf("want up to %d fields", parser.MaxFields)
		}
		if err != nil {
			if s.unsure = true; i < len(places) && !setting.OnCommandLine(s.Config) {
				s.Config.Fail(fmt.Errorf("%s: %s is %q, %w", places[i], name, source, err))
			} else {
				setting.Fail(s.Config, "%w", err)
			}
			return nil, shape // a later one may need this field
		}
		if old := shape.Find(name); old != nil && old.Kind == Time && x.Kind == Int {
			x.Kind = Time
		}
		a := Assignment{Expression: x}
		shape, a.To = shape.With(name, x.Kind)
		all = append(all, a)
	}
	return all, shape
}

// names gathers the variables and functions that an expression names.
type names []string

func (n *names) Visit(node *ast.Node) {
	switch node := (*node).(type) {
	case *ast.IdentifierNode:
		*n = append(*n, node.Value)
	case *ast.BuiltinNode:
		*n = append(*n, node.Name+"()")
	}
}

func compile(owner, source string, shape Shape) (*Expression, error) {
	x := &Expression{owner: owner}
	if source == "" {
		return x, fmt.Errorf("want an expression over %s", shape)
	}
	tree, err := exprparser.Parse(source)
	if err != nil {
		return x, fmt.Errorf("which is no expression: %s", brief(err))
	}
	var named names
	ast.Walk(&tree.Node, &named)
	for _, name := range unsteady {
		if slices.Contains(named, name+"()") || name[0] == '$' && slices.Contains(named, name) {
			return x, fmt.Errorf("but %s may differ from run to run, want fields, or %s for the stream time", name, streamTime)
		}
	}
	x.timed = slices.Contains(named, streamTime)
	x.fields = slices.DeleteFunc(slices.Clone(shape.Fields), func(f *Field) bool { return !slices.Contains(named, f.Name) })
	variables := map[string]any{streamTime: 0}
	x.load(variables, &Event{})
	// The optimiser leaves some results without a type.
	plain, err := expr.Compile(source, expr.Env(variables), expr.Optimize(false))
	if err == nil {
		x.program, err = expr.Compile(source, expr.Env(variables))
	}
	if err != nil {
		hint := ""
		if fault, ok := errors.AsType[*exprfile.Error](err); ok && strings.HasPrefix(fault.Message, "unknown name ") {
			hint = config.DidYouMean(strings.TrimPrefix(fault.Message, "unknown name "), shape.Names())
		}
		return x, fmt.Errorf("but %s; want an expression over %s%s", brief(err), shape, hint)
	}
	if x.Kind = kindOfResult[plain.Node().Type()]; x.Kind == "" {
		return x, errors.New("which is not surely one text, number or bool; want it within string(), int() or float(), or compared with something")
	}
	return x, nil
}

var kindOfResult = map[reflect.Type]Kind{
	reflect.TypeFor[string](): Text, reflect.TypeFor[int](): Int, reflect.TypeFor[int64](): Int, reflect.TypeFor[float64](): Float, reflect.TypeFor[bool](): Bool,
}

// brief words an error on one line, without the library's picture of where it is.
func brief(err error) string {
	if fault, ok := errors.AsType[*exprfile.Error](err); ok {
		return fmt.Sprintf("%.200s, at character %d", strings.Join(strings.Fields(fault.Message), " "), fault.From+1)
	}
	return err.Error()
}

func (x *Expression) load(variables map[string]any, e *Event) {
	for _, f := range x.fields {
		switch f.Kind {
		case Text:
			variables[f.Name] = f.Text(e)
		case Float:
			variables[f.Name] = f.Float(e)
		case Bool:
			variables[f.Name] = f.Bool(e)
		default:
			variables[f.Name] = int(f.Int(e))
		}
	}
}

// machine is a task's space to evaluate in.
type machine struct {
	vm        vm.VM
	variables map[string]any
}

// Of returns the result for an event. If there is none, as after int("x") or
// a division by zero, the run counts the event as left out, and ok is false.
func (x *Expression) Of(e *Event, out *Out) (v Value, ok bool) {
	m := topology.Scratch[machine](out.Context)
	if m.variables == nil {
		m.variables = map[string]any{}
	}
	if x.load(m.variables, e); x.timed {
		m.variables[streamTime] = int(out.Time())
	}
	result, err := m.vm.Run(x.program, m.variables)
	if err == nil {
		if v, ok = x.value(result); ok {
			return v, true
		}
		err = fmt.Errorf("the result is %.60q, want a value of type %s", fmt.Sprint(result), x.Kind)
	}
	out.CountWith(failedEvents, x.owner+": "+brief(err))
	return v, false
}

func (x *Expression) value(result any) (Value, bool) {
	switch result := result.(type) {
	case string:
		return Value{Text: result}, x.Kind == Text
	case bool:
		return record.BoolValue(result), x.Kind == Bool
	case int:
		return x.whole(int64(result))
	case int64:
		return x.whole(result)
	case float64:
		return record.FloatValue(result), x.Kind == Float && !math.IsNaN(result) && !math.IsInf(result, 0)
	}
	return Value{}, false
}

func (x *Expression) whole(n int64) (Value, bool) {
	if x.Kind == Float {
		return record.FloatValue(float64(n)), true
	}
	return Value{Bits: n}, x.Kind == Int || x.Kind == Time
}

// Filter is a handler that passes on the events for which a condition is true.
func (x *Expression) Filter(e *Event, out *Out) {
	if v, ok := x.Of(e, out); ok && v.Bits != 0 {
		out.Emit(*e)
	}
}
