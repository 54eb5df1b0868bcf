package millrace.flink;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import millrace.bridge.Job;
import millrace.bridge.Worker;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** The stage of the spouts. A worker knows its share of the input by its index, so there are no splits to hand out: a split is its snapshot. */
final class FirstStage implements Source<byte[], SourceSplit, Void> {
    private static final long serialVersionUID = 1L;

    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<byte[], SourceSplit> createReader(SourceReaderContext context) {
        return new Reader(context.getIndexOfSubtask());
    }

    @Override
    public SplitEnumerator<SourceSplit, Void> createEnumerator(SplitEnumeratorContext<SourceSplit> context) {
        return new NoSplits();
    }

    @Override
    public SplitEnumerator<SourceSplit, Void> restoreEnumerator(SplitEnumeratorContext<SourceSplit> context, Void checkpoint) {
        return new NoSplits();
    }

    @Override
    public SimpleVersionedSerializer<SourceSplit> getSplitSerializer() {
        return new Bytes<>(split -> ((Snapshot) split).bytes, Snapshot::new);
    }

    @Override
    public SimpleVersionedSerializer<Void> getEnumeratorCheckpointSerializer() {
        return new Bytes<>(nothing -> new byte[0], bytes -> null);
    }

    private static final class Reader implements SourceReader<byte[], SourceSplit> {
        private final int index;
        private Worker worker;
        private ReaderOutput<byte[]> output;
        private byte[] restored = {};

        Reader(int index) {
            this.index = index;
        }

        @Override
        public void start() {}

        @Override
        public InputStatus pollNext(ReaderOutput<byte[]> to) {
            output = to;
            try {
                if (worker == null) {
                    worker = Worker.start(0, index, Main.version(), restored, (toStage, toTask, record) -> output.collect(record));
                    restored = null;
                }
                worker.pull();
            } catch (IOException e) {
                throw Main.failure(e);
            }
            // A task that had finished would have no snapshot to start again from.
            return worker.done() && !Job.get().isGuaranteed() ? InputStatus.END_OF_INPUT : InputStatus.MORE_AVAILABLE;
        }

        @Override
        public CompletableFuture<Void> isAvailable() {
            return CompletableFuture.completedFuture(null);
        }

        @Override
        public List<SourceSplit> snapshotState(long checkpoint) {
            try {
                return List.of(new Snapshot(worker == null ? restored : worker.snapshot(checkpoint)));
            } catch (IOException e) {
                throw Main.failure(e);
            }
        }

        @Override
        public void notifyCheckpointComplete(long checkpoint) {
            if (worker != null) {
                worker.settle(checkpoint);
            }
        }

        @Override
        public void addSplits(List<SourceSplit> splits) {
            restored = ((Snapshot) splits.get(0)).bytes;
        }

        @Override
        public void notifyNoMoreSplits() {}

        @Override
        public void close() {
            if (worker != null) {
                worker.close();
            }
        }
    }

    private static final class NoSplits implements SplitEnumerator<SourceSplit, Void> {
        @Override
        public void start() {}

        @Override
        public void handleSplitRequest(int task, String host) {}

        @Override
        public void addSplitsBack(List<SourceSplit> splits, int task) {}

        @Override
        public void addReader(int task) {}

        @Override
        public Void snapshotState(long checkpoint) {
            return null;
        }

        @Override
        public void close() {}
    }

    private static final class Snapshot implements SourceSplit {
        final byte[] bytes;

        Snapshot(byte[] bytes) {
            this.bytes = bytes;
        }

        @Override
        public String splitId() {
            return "snapshot";
        }
    }

    private static final class Bytes<T> implements SimpleVersionedSerializer<T> {
        private final Function<T, byte[]> write;
        private final Function<byte[], T> read;

        Bytes(Function<T, byte[]> write, Function<byte[], T> read) {
            this.write = write;
            this.read = read;
        }

        @Override
        public int getVersion() {
            return 0;
        }

        @Override
        public byte[] serialize(T value) {
            return write.apply(value);
        }

        @Override
        public T deserialize(int version, byte[] bytes) {
            return read.apply(bytes);
        }
    }
}
