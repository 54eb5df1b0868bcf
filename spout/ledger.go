package spout

import "slices"

// ledger says which messages are done with, once so many records are.
//
// Each message adds an entry: the records so far, and the number after its
// own. If message 7 gives one record, 8 is unreadable and 9 gives two, they are
//
//	(1, 8)  (1, 9)  (3, 10)
//
// so one or two flushed records settle all below 9, and it takes three to
// settle message 9. Entries that rise by one on both sides share a run.
type ledger struct {
	runs    []ledgerRun
	settled ledgerEntry // the last that was dropped, or where the source began
}

type ledgerEntry struct{ records, below int64 }

// ledgerRun is the entries (records, below), (records+1, below+1) and so on.
type ledgerRun struct{ records, below, length int64 }

func (l *ledger) add(records, below int64) {
	if n := len(l.runs); n > 0 {
		switch last := &l.runs[n-1]; {
		case records == last.records+last.length && below == last.below+last.length:
			last.length++
			return
		case records == last.records && last.length == 1:
			last.below = below
			return
		}
	}
	l.runs = append(l.runs, ledgerRun{records: records, below: below, length: 1})
}

// find returns the last entry that has no more than so many records.
func (l *ledger) find(records int64) ledgerEntry {
	found := l.settled
	for _, run := range l.runs {
		if run.records > records {
			break
		}
		n := min(run.length-1, records-run.records)
		found = ledgerEntry{records: run.records + n, below: run.below + n}
	}
	return found
}

// settle drops the entries up to so many records, and returns the number of the last, or 0 if there was none.
func (l *ledger) settle(records int64) (below int64) {
	if len(l.runs) == 0 || l.runs[0].records > records {
		return 0
	}
	l.settled = l.find(records)
	for i := 0; i < len(l.runs) && l.runs[i].records <= records; i++ {
		run := &l.runs[i]
		n := min(run.length, records-run.records+1)
		run.records, run.below, run.length = run.records+n, run.below+n, run.length-n
	}
	l.runs = slices.DeleteFunc(l.runs, func(run ledgerRun) bool { return run.length == 0 })
	return l.settled.below
}
