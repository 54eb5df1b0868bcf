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
type ledger struct{ runs []ledgerRun }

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

// settle drops the entries up to so many records, and returns the number of the last, or 0 if there was none.
func (l *ledger) settle(records int64) (below int64) {
	done := 0
	for done < len(l.runs) && l.runs[done].records <= records {
		run := &l.runs[done]
		n := min(run.length, records-run.records+1)
		run.records, run.below, run.length = run.records+n, run.below+n, run.length-n
		if below = run.below - 1; run.length == 0 {
			done++
		}
	}
	l.runs = slices.Delete(l.runs, 0, done)
	return below
}
