package experiment

// Untuned leaves every engine on its default settings.
const Untuned = "default"

// Tunings are the named sets of settings, each by engine. Those under "" are
// for every engine, so that all keep one plan.
var Tunings = map[string]map[string][]string{
	Untuned: {},
	"throughput": {
		"":      {"topology.batch_size=4096"},
		"flink": {"flink.taskmanager.network.memory.floating-buffers-per-gate=32", "flink.taskmanager.network.memory.max-buffers-per-channel=32"},
		"storm": {"topology.executor.receive.buffer.size=131072"},
	},
	"latency": {
		"":      {"topology.batch_size=256"},
		"flink": {"flink.execution.buffer-timeout.interval=1ms"},
		"storm": {"topology.executor.receive.buffer.size=4096"},
	},
}
