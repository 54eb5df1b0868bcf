package millrace.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.RuntimeMXBean;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One task's Go worker. It is for one thread, and each call emits the worker's whole answer before it returns.
 * frame.go and record.go describe what the two trade.
 */
public final class Worker implements AutoCloseable {
    /** Takes a record for a task of another stage. Nothing may change the array. */
    public interface Output {
        void emit(int stage, int task, byte[] record);
    }

    /** The end of the run. The job must not be restarted. */
    public static final class Failure extends IOException {
        private static final long serialVersionUID = 1L;

        public Failure(String message) {
            super(message);
        }
    }

    static final int AT_TARGET = 0;
    static final int AT_EDGE = 2;
    private static final int AT_FLAGS = 3;
    private static final int FLAG_EXCHANGE = 1;
    private static final int FLAG_MARKER = 2;
    private static final int HEAD = 9;
    private static final int LONG_RECORD = 0xff;
    private static final int FULL_FRAME = 256 << 10;
    private static final int MAX_FRAME = 64 << 20;
    private static final int START_ATTEMPTS = 5;

    private final Job job = Job.get();
    private final int[] stageOfEdge = job.edgeTo;
    private final boolean isNative = Boolean.parseBoolean(job.one("native"));
    private final String name;
    private final Output output;
    private final Path folder;
    private Child child;
    private boolean done;
    private boolean closed;

    private byte[] question = new byte[2 * FULL_FRAME];
    private int asked = HEAD;
    private byte[] answer = new byte[FULL_FRAME];

    // The native control: a source's records and its place in them, and a receiver's count.
    private final List<byte[]> lap = new ArrayList<>();
    private int next;
    private int dropped;

    private Worker(int stage, int index, Output output) throws IOException {
        this.name = "task " + index + " of " + job.name(stage);
        this.output = output;
        this.folder = Cargo.acquire(job);
    }

    /** Starts the worker for a task of a stage, and waits until it has opened its sources and sinks. */
    public static Worker start(int stage, int index, String engineVersion, Output output) throws IOException {
        Worker worker = new Worker(stage, index, output);
        try {
            worker.open(stage, index, engineVersion);
            return worker;
        } catch (IOException | RuntimeException e) {
            worker.close();
            throw e;
        }
    }

    private void open(int stage, int index, String engineVersion) throws IOException {
        RuntimeMXBean jvm = ManagementFactory.getRuntimeMXBean();
        byte[] query = ("stage=" + stage + "&index=" + index + parameter("ticket", job.one("ticket")) + parameter("folder", folder.toString())
                + parameter("jvm", jvm.getName() + " " + jvm.getStartTime()) + parameter("version", engineVersion)).getBytes(UTF_8);
        for (int attempt = 1; ; attempt++) {
            child = new Child(job.one("worker").isEmpty() ? folder.resolve("worker").toString() : job.one("worker"));
            System.arraycopy(query, 0, question, HEAD, query.length);
            asked = HEAD + query.length;
            try {
                trade('O');
                return;
            } catch (Failure e) {
                if (attempt == START_ATTEMPTS || !child.wasBusy()) {
                    throw e;
                }
            }
        }
    }

    private static String parameter(String key, String value) {
        return "&" + key + "=" + URLEncoder.encode(value, UTF_8);
    }

    /** Asks a task of stage 0 for its next records, and returns whether there were any. It waits 10 ms at most for them. */
    public boolean pull() throws IOException {
        return trade('R');
    }

    /** Takes a record that has arrived. */
    public void accept(byte[] record) throws IOException {
        int flags = record[AT_FLAGS];
        if (isNative && (flags & FLAG_MARKER) == 0) {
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
        if ((flags & FLAG_EXCHANGE) != 0 || asked >= FULL_FRAME) {
            exchange();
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
        trade('R');
    }

    /** Whether the task has ended, and has emitted its last marker. */
    public boolean done() {
        return done;
    }

    private boolean trade(char kind) throws IOException {
        numbers(question).putInt(asked - HEAD).put((byte) kind).putInt(dropped);
        try {
            child.process.getOutputStream().write(question, 0, asked);
            child.process.getOutputStream().flush();
        } catch (IOException e) {
            // The worker has gone, and its last frame may say why.
        }
        asked = HEAD;
        dropped = 0;
        for (boolean any = false; ; ) {
            read(HEAD);
            ByteBuffer head = numbers(answer);
            int size = head.getInt();
            byte answered = head.get();
            int looped = head.getInt();
            read(size);
            if (answered == 'E') {
                throw new Failure(new String(answer, 0, size, UTF_8));
            }
            loop(looped);
            unpack(size, answered == 'L');
            any |= size > 0;
            if (answered == 'A' || answered == 'D') {
                done = answered == 'D';
                return any;
            }
        }
    }

    private void read(int size) throws Failure {
        if (size < 0 || size > MAX_FRAME) {
            throw new Failure("the worker of " + name + " sent a frame of " + Integer.toUnsignedString(size) + " bytes");
        }
        if (size > answer.length) {
            answer = new byte[Math.max(size, 2 * answer.length)];
        }
        try {
            if (child.process.getInputStream().readNBytes(answer, 0, size) < size) {
                throw new EOFException();
            }
        } catch (IOException e) {
            throw new Failure("the worker of " + name + " " + child.end());
        }
    }

    private void unpack(int end, boolean keep) {
        byte[] frame = answer;
        for (int at = 0; at < end; ) {
            int size = frame[at++] & 0xff;
            if (size == LONG_RECORD) {
                size = numbers(frame).getInt(at);
                at += Integer.BYTES;
            }
            byte[] record = new byte[size];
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
        output.emit(stageOfEdge[record[AT_EDGE] & 0xff], Job.taskOf(record), record);
    }

    private static ByteBuffer numbers(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Ends the worker. Any thread may call it, any number of times. */
    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            if (child != null) {
                child.end();
            }
            Cargo.release();
        }
    }
}
