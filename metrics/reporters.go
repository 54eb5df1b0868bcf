package metrics

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
)

var (
	rateColumns = []string{"mean_rate", "m1_rate", "m5_rate", "m15_rate", "rate_unit"}
	timeColumns = []string{"max", "mean", "min", "stddev", "p50", "p75", "p95", "p98", "p99", "p999"}
)

// columns returns the names and values of a series, as storm-applications'
// files have them. Times that were not measured are empty.
func (s series) columns() (names, values []string) {
	decimals := func(numbers ...float64) {
		for _, x := range numbers {
			values = append(values, strconv.FormatFloat(x, 'f', 6, 64))
		}
	}
	names, values = []string{"count"}, []string{strconv.FormatInt(s.meter.Count(), 10)}
	if o := s.own; o != nil {
		for _, x := range []float64{o.Sum, o.Min, o.Mean(), o.Max, o.Last} {
			values = append(values, strconv.FormatFloat(x, 'g', -1, 64))
		}
		return append(names, "sum", "min", "mean", "max", "last"), values
	}
	if h := s.times; h != nil {
		names = append(names, timeColumns...)
		if h.Count() == 0 {
			values = append(values, make([]string, len(timeColumns))...)
		} else {
			decimals(milliseconds(float64(h.hdr.Max())), milliseconds(h.hdr.Mean()), milliseconds(float64(h.hdr.Min())), milliseconds(h.hdr.StdDev()),
				h.Percentile(50), h.Percentile(75), h.Percentile(95), h.Percentile(98), h.Percentile(99), h.Percentile(99.9))
		}
	}
	decimals(s.meter.RateMean(), s.meter.Rate1(), s.meter.Rate5(), s.meter.Rate15())
	if names = append(names, rateColumns...); s.times == nil {
		return names, append(values, "events/second")
	}
	return append(names, "duration_unit"), append(values, "calls/second", "milliseconds")
}

// csvFiles is a folder of files that this run starts afresh and then adds rows to.
type csvFiles struct {
	folder string
	begun  map[string]bool
}

func (f *csvFiles) report(now time.Time, all []series) (err error) {
	for _, s := range all {
		names, values := s.columns()
		err = errors.Join(err, f.add(s.name, "t,"+strings.Join(names, ",")+"\n", fmt.Sprintf("%d,%s\n", now.Unix(), strings.Join(values, ","))))
	}
	return err
}

func (f *csvFiles) add(name, header, row string) error {
	mode := os.O_APPEND
	if !f.begun[name] {
		f.begun[name], mode, row = true, os.O_TRUNC, header+row
	}
	file, err := os.OpenFile(filepath.Join(f.folder, url.PathEscape(name)+".csv"), os.O_WRONLY|os.O_CREATE|mode, 0o644)
	if err != nil {
		return fmt.Errorf("writing metrics: %w", err)
	}
	_, err = file.WriteString(row)
	return errors.Join(err, file.Close())
}

// secondFiles writes DSPBench's pair of files for each component: a row for
// each second, with the tuples in it.
type secondFiles struct {
	files *csvFiles
	last  map[string]int64
}

func (f *secondFiles) report(now time.Time, components [][]*Task) (err error) {
	for _, tasks := range components {
		var received, emitted int64
		for _, task := range tasks {
			task.Update(func(c *Counts) { received, emitted = received+c.In(), emitted+c.Emitted })
		}
		for name, total := range map[string]int64{tasks[0].Component + "-received": received, tasks[0].Component + "-emitted": emitted} {
			total = max(total, f.last[name])
			err = errors.Join(err, f.files.add(name, "", fmt.Sprintf("%d,%d\n", now.Unix(), total-f.last[name])))
			f.last[name] = total
		}
	}
	return err
}

func consoleReporter(w io.Writer) reporter {
	return func(now time.Time, all []series) error {
		var text strings.Builder
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		fmt.Fprintf(table, "metrics at %s\tcount\ta second\tp50 ms\tp99 ms\n", now.Format(time.TimeOnly))
		for _, s := range all {
			times := "\t"
			if s.times != nil && s.times.Count() > 0 {
				times = fmt.Sprintf("%.6f\t%.6f", s.times.Percentile(50), s.times.Percentile(99))
			}
			if o := s.own; o != nil {
				times += fmt.Sprintf("\tmean %.6g, last %.6g", o.Mean(), o.Last)
			}
			fmt.Fprintf(table, "%s\t%d\t%.0f\t%s\n", s.name, s.meter.Count(), s.meter.RateMean(), times)
		}
		_ = table.Flush() // a Builder does not fail
		_, err := io.WriteString(w, text.String())
		return err
	}
}

func logReporter(w io.Writer) reporter {
	log := slog.New(slog.NewTextHandler(w, nil))
	return func(_ time.Time, all []series) error {
		for _, s := range all {
			attributes := []any{"name", s.name}
			names, values := s.columns()
			for i, name := range names {
				if values[i] != "" {
					attributes = append(attributes, name, values[i])
				}
			}
			log.Info("metrics", attributes...)
		}
		return nil
	}
}
