package millrace.storm;

import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import millrace.bridge.Job;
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
    private transient Anchors anchors; // null with no guarantee

    LaterStage(int stage) {
        this.stage = stage;
    }

    @Override
    public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector collector) {
        task = new Task(stage, conf, context, collector::flush, collector) {
            @Override
            void send(int taskId, byte[] record) {
                collector.emitDirect(taskId, anchors == null ? null : anchors.of(record), Collections.singletonList(record));
            }

            @Override
            public void finished(long time, long order) {
                anchors.release(time, order, collector::ack);
            }

            @Override
            void opened() {
                anchors = Job.get().isGuaranteed() ? new Anchors() : null;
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
                if (anchors != null) {
                    anchors.hold(tuple, record);
                }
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
