package frauddetection

import (
	"errors"
	"fmt"
	"strings"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/record"
)

func init() {
	parser.Register(config.Part{Name: "TransactionParser", Summary: "`customer,transaction,state`, where the state is one of the model's"},
		func(cfg config.Scope) parser.Parser[record.Transaction] {
			return &transactionParser{model: modelOf(cfg), ordinal: ordinal.Get(cfg)}
		})
}

type transactionParser struct {
	model   *model
	ordinal int
}

func (p *transactionParser) Parse(line string, records []record.Transaction) ([]record.Transaction, error) {
	customer, data, hasData := strings.Cut(line, ",")
	if _, err := p.model.stateIn(data, p.ordinal); err != nil {
		if !hasData || errors.Is(err, errTooShort) {
			err = parser.FieldCountError(line, ',', 1+strings.Count(line, ","), fmt.Sprint(p.ordinal+2, " or more"))
		}
		return records, err
	}
	if customer = parser.Trim(customer); customer == "" {
		return records, errors.New("the customer is empty")
	}
	return append(records, record.Transaction{EntityID: customer, RecordData: data}), nil
}

func (p *transactionParser) Append(line []byte, t *record.Transaction) []byte {
	return append(append(append(line, t.EntityID...), ','), t.RecordData...)
}

func (p *transactionParser) Check(t *record.Transaction) error {
	_, err := p.model.stateIn(t.RecordData, p.ordinal)
	return err
}
