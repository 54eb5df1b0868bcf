package sink

import (
	"github.com/zeebo/xxh3"

	"github.com/millrace-bench/millrace/config"
	"github.com/millrace-bench/millrace/topology"
)

var (
	sampleRate = config.Float("sink.sample.rate", 0.05, config.Between(0, 1), "the share of results that `SampleFileSink` keeps")
	sampleSeed = config.Seed("sink.sample.seed", "chooses which they are")
)

func init() {
	Register(config.Part{
		Name:     "SampleFileSink",
		Summary:  "`FileSink` for a share of the results, chosen by their hash: the same ones in every run",
		Settings: []config.Declared{Path, fileEncoding, sampleRate, sampleSeed},
	}, newSample)
}

func newSample(setup *Setup) topology.OpenSink {
	line, seed := setup.line(Basic), sampleSeed.Get(setup.Config)
	limit := uint64(sampleRate.Get(setup.Config) * (1 << 53))
	sampled := func(buf []byte, results topology.Batch, i int, from topology.Sender) []byte {
		end := len(buf)
		buf = results.Tuple(i).Append(buf) // as scratch space
		if xxh3.HashSeed(buf[end:], seed)>>11 >= limit {
			return buf[:end]
		}
		return line(buf[:end], results, i, from)
	}
	return openFiles(setup, func(topology.Env) Encoder { return sampled })
}
