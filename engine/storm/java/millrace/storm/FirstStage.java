package millrace.storm;

import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import millrace.bridge.Job;
import millrace.bridge.Records;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.utils.Utils;

/** The stage of the spouts. Under a guarantee each tuple has a message id, and is emitted again if it fails. */
final class FirstStage extends BaseRichSpout {
    private static final long serialVersionUID = 1L;

    private transient Task task;
    private transient SpoutOutputCollector collector;
    private transient Pending pending;

    @Override
    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector collector) {
        boolean acks = Job.get().isGuaranteed();
        this.collector = collector;
        task = new Task(0, conf, context, collector::flush, collector) {
            @Override
            void send(int taskId, byte[] record) {
                boolean isTracked = acks && record != NUDGE && !Records.isMarker(record);
                collector.emitDirect(taskId, Collections.singletonList(record), isTracked ? pending.add(taskId, record) : null);
            }

            @Override
            void opened() {
                pending = new Pending(worker);
            }
        };
        task.open();
    }

    @Override
    public void nextTuple() {
        if (task.worker == null) {
            Utils.sleep(100);
            return;
        }
        try {
            pending.nextPull();
            task.worker.pull();
            if (task.worker.done() || Job.get().isGuaranteed()) {
                task.nudge();
            }
            task.flush();
        } catch (IOException e) {
            task.fail(e);
        }
    }

    @Override
    public void ack(Object id) {
        if (id instanceof Pending.Message message && pending.holds(message)) {
            pending.ack(message);
        }
    }

    @Override
    public void fail(Object id) {
        if (id instanceof Pending.Message message && pending.holds(message)) {
            collector.emitDirect(message.taskId, Collections.singletonList(Records.urgent(message.record)), message);
        }
    }

    @Override
    public void close() {
        if (task != null) {
            task.close();
        }
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        Topologies.declareRecords(declarer);
    }
}
