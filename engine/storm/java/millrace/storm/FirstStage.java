package millrace.storm;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.utils.Utils;

/** The stage of the spouts. */
final class FirstStage extends BaseRichSpout {
    private static final long serialVersionUID = 1L;

    private transient Task task;

    @Override
    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector collector) {
        task = new Task(0, conf, context) {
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
    public void nextTuple() {
        if (task.worker == null) {
            Utils.sleep(100);
            return;
        }
        try {
            task.worker.pull();
            if (task.worker.done()) {
                task.nudge();
            }
            task.flush();
        } catch (IOException e) {
            task.fail(e);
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
