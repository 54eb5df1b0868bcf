package reinforcementlearner

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/record"
)

func init() {
	part := config.Part{Name: "LearnerParser", Aliases: []string{"EventRewardParser"}, Summary: "an event, as `event_id,round`"}
	parser.Register(part, func(config.Scope) parser.Parser[record.Visit] { return eventParser{} })
	part.Summary = "a reward, as `action,reward`"
	parser.Register(part, func(cfg config.Scope) parser.Parser[record.Reward] { return &rewardParser{actionsOf(cfg)} })
}

func splitPair(line string) (text, number string, err error) {
	text, number, found := strings.Cut(line, ",")
	if !found || strings.Contains(number, ",") {
		return "", "", parser.FieldCountError(line, ',', 1+strings.Count(line, ","), "2")
	}
	return parser.Trim(text), parser.Trim(number), nil
}

func appendPair(line []byte, text string, number int64) []byte {
	return strconv.AppendInt(append(append(line, text...), ','), number, 10)
}

type eventParser struct{}

func (eventParser) Parse(line string, records []record.Visit) ([]record.Visit, error) {
	id, number, err := splitPair(line)
	if err != nil {
		return records, err
	}
	if id == "" {
		return records, errors.New("the event's id is empty")
	}
	round, ok := parser.Digits(number)
	if !ok || round == 0 {
		return records, parser.FieldError("the round", number, "a whole number from 1 and below 2^63")
	}
	return append(records, record.Visit{EventID: id, Round: round}), nil
}

func (eventParser) Append(line []byte, v *record.Visit) []byte {
	return appendPair(line, v.EventID, v.Round)
}

type rewardParser struct{ actions }

func (p *rewardParser) Parse(line string, records []record.Reward) ([]record.Reward, error) {
	action, number, err := splitPair(line)
	if err != nil {
		return records, err
	}
	if err := p.checkAction(action); err != nil {
		return records, err
	}
	reward, ok := parser.Digits(number)
	if !ok || reward > record.MaxReward {
		return records, parser.FieldError("the reward", number, "a whole number from 0 to 1000000")
	}
	return append(records, record.Reward{Action: action, Reward: int(reward)}), nil
}

func (p *rewardParser) Append(line []byte, r *record.Reward) []byte {
	return appendPair(line, r.Action, int64(r.Reward))
}

func (eventParser) Check(v *record.Visit) error {
	return parser.Within("round", v.Round, 1, math.MaxInt64)
}

func (p *rewardParser) Check(r *record.Reward) error {
	return cmp.Or(p.checkAction(r.Action), parser.Within("reward", r.Reward, 0, record.MaxReward))
}

func (p *rewardParser) checkAction(action string) error {
	if _, known := p.numbers[action]; !known {
		return parser.FieldError("the action", action, "one of rl.learner.actions, in the same letter case")
	}
	return nil
}
