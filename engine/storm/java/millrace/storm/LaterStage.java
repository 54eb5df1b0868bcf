package millrace.storm;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.tuple.Tuple;

/** A stage that others feed. At each of Storm's ticks its worker repeats its counts. */
final class LaterStage extends BaseRichBolt {
    private static final long serialVersionUID = 1L;

    private final int stage;
    private transient Task task;

    LaterStage(int stage) {
        this.stage = stage;
    }

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector collector) {
        task = new Task(stage, conf, context) {
            @Override
            void send(int taskId, List<Object> values) {
                collector.emitDirect(taskId, values);
            }

            @Override
            void flushQueues() {
                collector.flush();
            }

            @Override
            void report(Throwable failure) {
                collector.reportError(failure);
            }
        };
        task.open();
    }

    @Override
    public void execute(Tuple tuple) {
        if (task.worker == null) {
            return;
        }
        try {
            if (!(tuple.getValue(0) instanceof byte[] record)) {
                task.worker.exchange();
            } else if (record.length == Task.NUDGE.length) {
                task.nudge();
            } else {
                task.worker.accept(record);
            }
            task.flush();
        } catch (IOException e) {
            task.fail(e);
        }
    }

    @Override
    public void cleanup() {
        if (task != null) {
            task.close();
        }
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        Topologies.declareRecords(declarer);
    }

    @Override
    public Map<String, Object> getComponentConfiguration() {
        return Map.of(Config.TOPOLOGY_TICK_TUPLE_FREQ_SECS, 1);
    }
}
