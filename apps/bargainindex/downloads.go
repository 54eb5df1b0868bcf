package bargainindex

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/millrace-bench/millrace/parser"
	"github.com/millrace-bench/millrace/record"
	"github.com/millrace-bench/millrace/spout"
	"github.com/millrace-bench/millrace/topology"
)

// stockOf returns a file's name less .csv, and whether it had that ending.
func stockOf(path string) (stock string, isCSV bool) {
	name := filepath.Base(path)
	if ending := filepath.Ext(name); strings.EqualFold(ending, ".csv") {
		return strings.TrimSuffix(name, ending), true
	}
	return name, false
}

// listDownloads returns the file at path, or a folder's *.csv files.
func listDownloads(path string) ([]string, error) {
	files, err := spout.ListFiles(path)
	files = slices.DeleteFunc(files, func(file string) bool {
		_, isCSV := stockOf(file)
		return !isCSV && file != path
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("the folder %s has no .csv files", path)
	}
	return files, err
}

// pickDownloads returns the files of the wanted stocks, or all if none is named.
func pickDownloads(files, wanted []string) ([]string, error) {
	if len(wanted) == 0 {
		return files, nil
	}
	var picked, found []string
	for _, file := range files {
		if stock, _ := stockOf(file); slices.Contains(wanted, stock) {
			picked, found = append(picked, file), append(found, stock)
		}
	}
	for _, stock := range wanted {
		if !slices.Contains(found, stock) {
			return nil, fmt.Errorf("bi.spout.symbols lists %s, and the input has no file %s.csv", stock, stock)
		}
	}
	return picked, nil
}

// readDownloads returns the bars of all files, by time, then stock, then line. It counts the rows that it cannot read.
func readDownloads(files []string, env topology.Env) (bars []record.Tick, err error) {
	for _, file := range files {
		if bars, err = appendBars(bars, file, env); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(bars, func(a, b record.Tick) int {
		if a.Date != b.Date {
			return cmp.Compare(a.Date, b.Date)
		}
		return strings.Compare(a.Stock, b.Stock)
	})
	return bars, nil
}

func appendBars(bars []record.Tick, file string, env topology.Env) ([]record.Tick, error) {
	var table *layout
	stock, _ := stockOf(file)
	err := spout.EachLine(file, func(line string, number int) (err error) {
		if table == nil {
			table, err = readHeader(line)
			return err
		}
		if bar, fault := table.readBar(stock, line); fault != nil {
			env.Count(topology.Unreadable, 1, fmt.Sprintf("%s:%d: %v", file, number, fault))
		} else {
			bars = append(bars, bar)
		}
		return env.Context.Err()
	})
	if err == nil && table == nil {
		err = fmt.Errorf("%s is empty, want a header and a row for each bar", file)
	}
	return bars, err
}

var columnNames = [...]string{"Date", "Open", "High", "Low", "Close", "Volume"}

// layout is where a file has the columns of columnNames.
type layout struct {
	columns [len(columnNames)]int
	fields  []string // room for a row
}

func readHeader(line string) (*layout, error) {
	l := &layout{fields: strings.Split(line, ",")}
	if len(l.fields) == 1 || strings.Contains(line, "\r") {
		return nil, parser.FieldCountError(line, ',', len(l.fields), "a header of 6 or more")
	}
	for i, name := range columnNames {
		l.columns[i] = slices.IndexFunc(l.fields, func(field string) bool {
			field = parser.Trim(field)
			return strings.EqualFold(field, name) || name == "Date" && strings.EqualFold(field, "Datetime")
		})
		if l.columns[i] < 0 {
			return nil, parser.FieldError("the header", line, "one with a column "+name)
		}
	}
	return l, nil
}

// readBar prices a bar at (open + high + low + close) / 4.
func (l *layout) readBar(stock, line string) (record.Tick, error) {
	if n := parser.Split(line, ',', l.fields); n != len(l.fields) {
		return record.Tick{}, parser.FieldCountError(line, ',', n, fmt.Sprint("the header's ", len(l.fields)))
	}
	var s scanner
	bar := record.Tick{Stock: stock, Date: s.date(l.fields[l.columns[0]])}
	for i := 1; i <= 4; i++ {
		bar.Price += s.price(columnNames[i], l.fields[l.columns[i]])
	}
	bar.Price, bar.Volume = bar.Price/4, s.volume(l.fields[l.columns[5]])
	return bar, s.fault
}
