package millrace.storm;

import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import millrace.bridge.Job;
import millrace.bridge.Local;
import millrace.bridge.Worker;
import org.apache.storm.Config;
import org.apache.storm.task.IErrorReporter;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.utils.ConfigUtils;
import org.apache.storm.utils.ObjectReader;
import org.apache.storm.utils.VersionInfo;

/** What the spout and the bolts share: a worker, and the way of its records into Storm's queues. */
abstract class Task implements Worker.Output {
    /**
     * A record with nothing in it. Storm can keep the tail of a batch that met a full queue until the next record
     * to that queue. So once the input has ended, these follow it through the topology until the run is over.
     */
    static final byte[] NUDGE = {};

    private static final long NUDGE_EVERY_NANOS = 10_000_000;

    private final int stage;
    private final TopologyContext context;
    private final Runnable flushQueues;
    private final IErrorReporter reporter;
    private final boolean isLocal;
    private final boolean isBatched;
    private final int[][] taskIds; // by stage and task
    private boolean unflushed;
    private long nudged = System.nanoTime();

    /** It is null once the task has failed. */
    Worker worker;

    Task(int stage, Map<String, Object> conf, TopologyContext context, Runnable flushQueues, IErrorReporter reporter) {
        this.flushQueues = flushQueues;
        this.reporter = reporter;
        this.stage = stage;
        this.context = context;
        isLocal = ConfigUtils.isLocalMode(conf);
        isBatched = ObjectReader.getInt(conf.get(Config.TOPOLOGY_PRODUCER_BATCH_SIZE)) > 1;
        taskIds = new int[Job.get().stages()][];
        Arrays.setAll(taskIds, s -> context.getComponentTasks(Job.get().name(s)).stream().mapToInt(id -> id).sorted().toArray());
    }

    abstract void send(int taskId, byte[] record);

    /** Forgets what was pending for an earlier worker. */
    abstract void opened();

    final void open() {
        try {
            checkPlacement();
            worker = Worker.start(stage, context.getThisTaskIndex(), VersionInfo.getVersion(), new byte[0], this);
            opened();
        } catch (IOException e) {
            fail(e);
        }
    }

    /** A cluster's scheduler and its own settings have the last word on where tasks run, and how many. */
    private void checkPlacement() throws Worker.Failure {
        Job job = Job.get();
        if (taskIds[stage].length != job.tasks(stage)) {
            throw new Worker.Failure("the cluster gave " + job.name(stage) + " " + taskIds[stage].length + " tasks, want " + job.tasks(stage));
        }
        if (isBatched && !Arrays.stream(taskIds).flatMapToInt(Arrays::stream).allMatch(context.getThisWorkerTasks()::contains)) {
            throw new Worker.Failure("the cluster spread the job over several workers, want " + Config.TOPOLOGY_PRODUCER_BATCH_SIZE + "=1");
        }
    }

    @Override
    public final void emit(int toStage, int toTask, byte[] record) {
        unflushed = true;
        send(taskIds[toStage][toTask], record);
    }

    @Override
    public final boolean keepsRecords() {
        return true;
    }

    /** Sends on what Storm has batched, so that an answer does not wait for Storm's timer. */
    final void flush() {
        if (unflushed) {
            unflushed = false;
            flushQueues.run();
        }
    }

    final void nudge() {
        if (!isBatched || System.nanoTime() - nudged < NUDGE_EVERY_NANOS) {
            return;
        }
        nudged = System.nanoTime();
        for (int to : Job.get().outputs(stage)) {
            for (int task = 0; task < taskIds[to].length; task++) {
                emit(to, task, NUDGE);
            }
        }
    }

    /**
     * Ends the run, or under a guarantee or a fault test has the task start again. On a cluster that takes a new JVM, as when
     * a bolt throws. To throw would also report an error, which ends the run; and an in-process cluster has only the one JVM.
     */
    final void fail(IOException failure) {
        close();
        worker = null;
        if (failure instanceof Worker.Lost && Job.get().patches()) {
            if (!isLocal) {
                Local.exit(1);
            }
            open();
            return;
        }
        if (isLocal) {
            Local.fail(failure);
        }
        reporter.reportError(failure);
        Master.killIfAbandoned(context.getStormId());
    }

    final void close() {
        Worker open = worker;
        if (open != null) {
            open.close();
        }
    }
}
