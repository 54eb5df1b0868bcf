package millrace.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static millrace.bridge.Channel.HEAD;
import static millrace.bridge.Channel.numbers;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.RuntimeMXBean;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One task's Go worker. It is for one thread, and each call emits the worker's whole answer before it returns.
 * frame.go and record.go describe what the two trade.
 */
public final class Worker implements AutoCloseable {
    /** Takes what the worker gives. */
    public interface Output {
        /** Takes a record for a task of another stage. Nothing may change the array. */
        void emit(int stage, int task, byte[] record);

        /** Whether the engine holds on to an array after emit, so that each record needs a new one. */
        default boolean keepsRecords() {
            return false;
        }

        /** Under acks, says that all which the tuples below a place have caused is emitted or flushed. */
        default void finished(long time, long order) {}
    }

    /** The end of the run. The job must not be restarted. */
    public static class Failure extends IOException {
        private static final long serialVersionUID = 1L;

        public Failure(String message) {
            super(message);
        }
    }

    /** The death of the worker's process, which need not be the end of the run. */
    public static final class Lost extends Failure {
        private static final long serialVersionUID = 1L;

        Lost(String message) {
            super(message);
        }
    }

    private static final int LONG_RECORD = 0xff;
    private static final int FULL_FRAME = 512 << 10;
    private static final int START_ATTEMPTS = 5;

    private final Job job = Job.get();
    private final int[] stageOfEdge = job.edgeTo;
    private final boolean isNative = Boolean.parseBoolean(job.one("native"));
    /** Whether Java goes on while the worker has a question. A barrier or an ack must find nothing half done. */
    private final boolean overlaps;
    private final boolean isSource;
    private final Output output;
    private final Path folder;
    private Channel channel;
    private boolean unanswered;
    private boolean done;
    private boolean closed;

    private byte[] question = new byte[2 * FULL_FRAME];
    private int asked = HEAD;
    private final byte[][] reused = IntStream.range(0, LONG_RECORD).mapToObj(byte[]::new).toArray(byte[][]::new); // by length
    private int settled;
    private ByteArrayOutputStream snapshot;

    // The native control: a source's records and its place in them, and a receiver's count.
    private final List<byte[]> lap = new ArrayList<>();
    private int next;
    private int dropped;

    private Worker(int stage, Output output) throws IOException {
        this.isSource = stage == 0;
        this.overlaps = isSource ? !job.isGuaranteed() : job.outputs(stage).length == 0 && !job.patches();
        this.output = output;
        this.folder = Cargo.acquire(job);
    }

    /** Starts the worker for a task of a stage, from a snapshot unless that is empty, and waits until it has opened its sources and sinks. */
    public static Worker start(int stage, int index, String engineVersion, byte[] snapshot, Output output) throws IOException {
        Worker worker = new Worker(stage, output);
        try {
            worker.open(stage, index, engineVersion, snapshot);
            return worker;
        } catch (IOException | RuntimeException e) {
            worker.close();
            throw e;
        }
    }

    private void open(int stage, int index, String engineVersion, byte[] restored) throws IOException {
        RuntimeMXBean jvm = ManagementFactory.getRuntimeMXBean();
        for (int attempt = 1; ; attempt++) {
            Path shared = Files.createTempFile(folder, "frames", "");
            byte[] query = ("stage=" + stage + "&index=" + index + parameter("ticket", job.one("ticket")) + parameter("folder", folder.toString())
                    + parameter("shared", shared.toString()) + parameter("jvm", jvm.getName() + " " + jvm.getStartTime())
                    + parameter("version", engineVersion)).getBytes(UTF_8);
            try {
                String executable = job.one("worker").isEmpty() ? folder.resolve("worker").toString() : job.one("worker");
                channel = new Channel(executable, "task " + index + " of " + job.name(stage), shared);
                for (int at = 0; at < restored.length; at += FULL_FRAME) {
                    send('P', restored, at, Math.min(FULL_FRAME, restored.length - at));
                }
                send('O', query, 0, query.length);
                collect(false);
                return;
            } catch (Lost e) {
                if (!channel.child.couldNotStart()) {
                    throw e;
                } else if (attempt == START_ATTEMPTS || !channel.child.wasBusy()) {
                    throw new Failure(e.getMessage());
                }
            } finally {
                Files.delete(shared);
            }
        }
    }

    private static String parameter(String key, String value) {
        return "&" + key + "=" + URLEncoder.encode(value, UTF_8);
    }

    private void send(char kind, byte[] bytes, int from, int length) {
        System.arraycopy(bytes, from, question, HEAD, length);
        channel.send(kind, 0, question, HEAD + length);
    }

    /** Asks a task of stage 0 for its next records. It waits 10 ms at most for them. */
    public void pull() throws IOException {
        if (!unanswered) {
            ask();
        }
        collect(overlaps);
    }

    /** Tells a task of stage 0 that the checkpoint of that number is complete, or that its first so many pulls are acked in full. */
    public void settle(long number) {
        settled = (int) number;
    }

    /** Tells a task of stage 0 how long a tuple took to be acked. */
    public void acked(long nanos) {
        if (asked + Integer.BYTES > question.length) {
            question = Arrays.copyOf(question, 2 * question.length);
        }
        numbers(question).putInt(asked, (int) Math.min(nanos / 1000, Integer.MAX_VALUE));
        asked += Integer.BYTES;
    }

    /** Takes a record that has arrived. */
    public void accept(byte[] record) throws IOException {
        if (isNative && !Records.isMarker(record)) {
            dropped++;
            return;
        }
        int size = record.length;
        int at = asked;
        if (size < LONG_RECORD) {
            question[at++] = (byte) size;
        } else {
            at = startLongRecord(size);
        }
        System.arraycopy(record, 0, question, at, size);
        asked = at + size;
        if ((record[Records.AT_FLAGS] & Records.FLAG_EXCHANGE) != 0 || asked >= FULL_FRAME) {
            ask();
            if (!overlaps) {
                collect(false);
            }
        }
    }

    private int startLongRecord(int size) {
        int start = asked + 1 + Integer.BYTES;
        if (start + size > question.length) {
            question = Arrays.copyOf(question, start + size);
        }
        numbers(question).put(asked, (byte) LONG_RECORD).putInt(asked + 1, size);
        return start;
    }

    /** Sends the records that have been gathered, if any, and emits the answer. */
    public void exchange() throws IOException {
        ask();
        collect(false);
    }

    /** Returns the task's state, timers and place in its input. It follows a pull or an exchange, and emits nothing. */
    public byte[] snapshot(long checkpoint) throws IOException {
        snapshot = new ByteArrayOutputStream();
        channel.send('S', (int) checkpoint, new byte[HEAD], HEAD);
        collect(false);
        byte[] whole = snapshot.toByteArray();
        snapshot = null;
        return whole;
    }

    /** Whether the task has ended, and has emitted its last marker. */
    public boolean done() {
        return done;
    }

    private void ask() throws IOException {
        if (unanswered) {
            collect(false);
        }
        channel.send('R', isSource ? settled : dropped, question, asked);
        asked = HEAD;
        dropped = 0;
        unanswered = true;
    }

    private void collect(boolean askAgain) throws IOException {
        for (boolean whole = false; !whole; ) {
            whole = channel.receive();
            if (whole) {
                unanswered = false;
                done = channel.kind == 'D';
                if (askAgain && !done) {
                    ask();
                }
            }
            if (channel.kind == 'E') {
                throw new Failure(new String(channel.body, 0, channel.size, UTF_8));
            } else if (channel.kind == 'P') {
                snapshot.write(channel.body, 0, channel.size);
            } else if (channel.kind == 'F') {
                output.finished(numbers(channel.body).getLong(0), numbers(channel.body).getLong(Long.BYTES));
            } else {
                loop(channel.number);
                unpack(channel.body, channel.size, channel.kind == 'L');
            }
        }
    }

    private void unpack(byte[] frame, int end, boolean keep) {
        boolean reuses = !keep && !output.keepsRecords();
        for (int at = 0; at < end; ) {
            int size = frame[at++] & 0xff;
            if (size == LONG_RECORD) {
                size = numbers(frame).getInt(at);
                at += Integer.BYTES;
            }
            byte[] record = reuses && size < reused.length ? reused[size] : new byte[size];
            System.arraycopy(frame, at, record, 0, size);
            at += size;
            if (keep) {
                lap.add(record);
            } else {
                emit(record);
            }
        }
    }

    private void loop(int records) {
        int at = next;
        for (int i = 0; i < records; i++) {
            emit(lap.get(at));
            at = at + 1 == lap.size() ? 0 : at + 1;
        }
        next = at;
    }

    private void emit(byte[] record) {
        output.emit(stageOfEdge[record[Records.AT_EDGE] & 0xff], Job.taskOf(record), record);
    }

    /** Ends the worker. Any thread may call it, any number of times. */
    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            if (channel != null) {
                channel.child.end();
            }
            Cargo.release();
        }
    }
}
