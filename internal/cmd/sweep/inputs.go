package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/segmentio/kafka-go"

	"github.com/millrace-bench/millrace/bench"
)

const (
	inputBytesASecond = 150e6 // the most input that is made for each second of a run
	linesJoined       = 1000  // into one long line
)

// skipped is why a cell cannot be measured here.
type skipped string

func (s skipped) Error() string { return string(s) }

// madeFile is one spout's generated input.
type madeFile struct {
	spout, path    string // spout is empty if it is the only one
	records, bytes int64
}

// key returns a setting of this spout alone.
func (f madeFile) key(setting string) string { return strings.TrimPrefix(f.spout+"."+setting, ".") }

func (w *workshop) generate(f madeFile, to io.Writer, flags ...string) error {
	return w.call(append([]string{"generate", w.app.name, "--spout", f.spout, "--records", fmt.Sprint(f.records)}, flags...), w.time, to, nil)
}

// planFiles gives each spout as many records as it had in the base run, or all the same part of that if the files would be too large.
func (w *workshop) planFiles() (files []madeFile, err error) {
	if w.first == nil {
		return nil, skipped("the base run failed")
	}
	files = []madeFile{{records: w.first.Records}}
	if w.app.spouts != nil {
		files = nil
	}
	for _, spout := range w.app.spouts {
		i := slices.IndexFunc(w.first.Components, func(c bench.Component) bool { return c.Name == spout+"Spout" })
		if i < 0 {
			return nil, fmt.Errorf("the base run had no %sSpout", spout)
		}
		files = append(files, madeFile{spout: spout, records: w.first.Components[i].Emitted})
	}
	const sampled = 1000
	var size float64
	for _, f := range files {
		var sample bytes.Buffer
		if err := w.generate(madeFile{spout: f.spout, records: sampled}, &sample); err != nil {
			return nil, err
		}
		size += float64(f.records) * float64(sample.Len()) / sampled
	}
	part := min(1, inputBytesASecond*w.time.Seconds()/size)
	for i := range files {
		f := &files[i]
		f.records, f.path = max(1, int64(part*float64(f.records))), filepath.Join(w.folder, f.key("input"))
	}
	return files, nil
}

func (w *workshop) makeFiles() error {
	if w.made != nil {
		return nil
	}
	files, err := w.planFiles()
	if err != nil {
		return err
	}
	for i, f := range files {
		file, err := os.Create(f.path)
		if err != nil {
			return err
		}
		err = w.generate(f, file)
		files[i].bytes, _ = file.Seek(0, io.SeekEnd)
		if err := errors.Join(err, file.Sync(), file.Close()); err != nil { // or it would be written out during a run
			return err
		}
	}
	w.made = files
	return nil
}

func (w *workshop) files() (flags []string, size int64, err error) {
	err = w.makeFiles()
	for _, f := range w.made {
		flags, size = append(flags, "--input", strings.TrimPrefix(f.spout+"="+f.path, "=")), size+f.bytes
	}
	return flags, size, err
}

// joinedFile is the file's very bytes, with most line breaks turned into spaces.
func (w *workshop) joinedFile() (flags []string, size int64, err error) {
	if err := w.makeFiles(); err != nil {
		return nil, 0, err
	}
	if w.joined == "" {
		text, err := os.ReadFile(w.made[0].path)
		if err != nil {
			return nil, 0, err
		}
		lines := 0
		for line := range bytes.Lines(text) {
			if lines++; lines%linesJoined != 0 {
				line[len(line)-1] = ' '
			}
		}
		w.joined = filepath.Join(w.folder, "joined")
		if err := os.WriteFile(w.joined, text, 0o600); err != nil {
			return nil, 0, err
		}
	}
	return []string{"--input", w.joined}, w.made[0].bytes, nil
}

// topics are the files' records on the Kafka of bin/services, in one partition for each spout.
func (w *workshop) topics() (flags []string, size int64, err error) {
	address, err := exec.CommandContext(w.ctx, w.services, "address", "kafka").Output()
	if err != nil {
		return nil, 0, skipped("Kafka is down; run bin/services start kafka")
	}
	if _, size, err = w.files(); err != nil || w.inKafka != nil {
		return w.inKafka, size, err
	}
	broker := strings.TrimSpace(string(address))
	flags = w.app.set("kafka.brokers="+broker, "spout.class=KafkasSource")
	for _, f := range w.made {
		topic := "sweep-" + rand.Text()
		w.cleanUps = append(w.cleanUps, func() error { return deleteTopic(broker, topic) })
		sink := w.app.set("kafka.brokers="+broker, "kafka.sink.topic="+topic, "kafka.sink.partitions=1")
		if err := w.generate(f, io.Discard, append(sink, "--sink", "KafkaSink")...); err != nil {
			return nil, 0, err
		}
		flags = append(flags, w.app.set(f.key("kafka.spout.topic="+topic))...)
	}
	w.inKafka = flags
	return flags, size, nil
}

func deleteTopic(broker, topic string) error {
	client := kafka.Client{Addr: kafka.TCP(broker), Timeout: patience}
	if _, err := client.DeleteTopics(context.Background(), &kafka.DeleteTopicsRequest{Topics: []string{topic}}); err != nil {
		return fmt.Errorf("deleting the topic %s: %w", topic, err)
	}
	return nil
}
