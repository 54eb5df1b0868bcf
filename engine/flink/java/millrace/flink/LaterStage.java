package millrace.flink;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import millrace.bridge.Worker;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** A stage that others feed. */
final class LaterStage extends AbstractStreamOperator<byte[]> implements OneInputStreamOperator<byte[], byte[]> {
    private static final long serialVersionUID = 1L;

    private final int stage;
    private transient Worker worker;
    private transient ListState<byte[]> snapshots;

    LaterStage(int stage) {
        this.stage = stage;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        snapshots = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("snapshot", Main.RECORD));
    }

    @Override
    public void open() throws Exception {
        StreamRecord<byte[]> envelope = new StreamRecord<>(null);
        int index = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
        Iterator<byte[]> restored = snapshots.get().iterator();
        try {
            worker = Worker.start(stage, index, Main.version(), restored.hasNext() ? restored.next() : new byte[0],
                    (toStage, toTask, record) -> output.collect(envelope.replace(record)));
        } catch (IOException e) {
            throw Main.failure(e);
        }
    }

    @Override
    public void processElement(StreamRecord<byte[]> element) {
        try {
            worker.accept(element.getValue());
        } catch (IOException e) {
            throw Main.failure(e);
        }
    }

    /** The snapshot is taken here, since a failure in snapshotState would only decline the checkpoint. */
    @Override
    public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
        try {
            worker.exchange();
            snapshots.update(List.of(worker.snapshot(checkpoint)));
        } catch (IOException e) {
            throw Main.failure(e);
        }
    }

    @Override
    public void finish() throws IOException {
        worker.exchange();
        if (!worker.done()) {
            throw new IOException("the input of " + getOperatorName() + " ended before its last marker");
        }
    }

    @Override
    public void close() throws Exception {
        if (worker != null) {
            worker.close();
        }
        super.close();
    }
}
