package millrace.flink;

import java.io.IOException;
import millrace.bridge.Worker;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** A stage that others feed. */
final class LaterStage extends AbstractStreamOperator<byte[]> implements OneInputStreamOperator<byte[], byte[]> {
    private static final long serialVersionUID = 1L;

    private final int stage;
    private transient Worker worker;

    LaterStage(int stage) {
        this.stage = stage;
    }

    @Override
    public void open() throws IOException {
        StreamRecord<byte[]> envelope = new StreamRecord<>(null);
        int index = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
        worker = Worker.start(stage, index, Main.version(), (toStage, toTask, record) -> output.collect(envelope.replace(record)));
    }

    @Override
    public void processElement(StreamRecord<byte[]> element) throws IOException {
        worker.accept(element.getValue());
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
