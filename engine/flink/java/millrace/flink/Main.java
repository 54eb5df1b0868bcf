package millrace.flink;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import millrace.bridge.Job;
import millrace.bridge.Local;
import millrace.bridge.Worker;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Builds the Flink job from the plan: an operator for each stage, and a stream of byte arrays between them. */
public final class Main {
    static final TypeInformation<byte[]> RECORD = PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;

    private Main() {}

    /** Runs the job in this JVM if there is an argument, and otherwise submits it to the cluster that called. */
    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            build().executeAsync(Job.get().name());
            return;
        }
        Local.exitWithSubmitter();
        try {
            build().execute(Job.get().name());
        } catch (Exception | LinkageError e) {
            Local.fail(e);
        }
        Local.exit(0);
    }

    static String version() {
        return EnvironmentInformation.getVersion();
    }

    /** What a task throws for its worker's failure. Only a worker that died is worth a restart. */
    static RuntimeException failure(IOException cause) {
        return cause instanceof Worker.Lost ? new IllegalStateException(cause) : new SuppressRestartsException(cause);
    }

    private static StreamExecutionEnvironment build() {
        Job job = Job.get();
        Map<String, String> settings = job.settings();
        if (Local.folder() != null && job.isGuaranteed()) {
            settings.putIfAbsent("execution.checkpointing.dir", new File(Local.folder(), "checkpoints").toURI().toString());
        }
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(Configuration.fromMap(settings));
        if (!job.isGuaranteed()) {
            env.getCheckpointConfig().disableCheckpointing();
        }
        List<SingleOutputStreamOperator<byte[]>> stages = new ArrayList<>();
        for (int stage = 0; stage < job.stages(); stage++) {
            SingleOutputStreamOperator<byte[]> operator = stage == 0
                    ? env.fromSource(new FirstStage(), WatermarkStrategy.noWatermarks(), job.name(stage), RECORD)
                    : inputOf(stage, stages).transform(job.name(stage), RECORD, new LaterStage(stage));
            operator.setParallelism(job.tasks(stage));
            if (job.outputs(stage).length > 1) {
                operator = operator.process(new Fork(), RECORD).name("fork").setParallelism(job.tasks(stage));
            }
            stages.add(operator);
        }
        if (stages.size() == 1) {
            env.addOperator(stages.get(0).getTransformation()); // Flink runs no source that nothing takes
        }
        return env;
    }

    private static DataStream<byte[]> inputOf(int stage, List<SingleOutputStreamOperator<byte[]>> stages) {
        Job job = Job.get();
        DataStream<byte[]> all = null;
        for (int from : job.inputs(stage)) {
            DataStream<byte[]> one = job.outputs(from).length > 1 ? stages.get(from).getSideOutput(Fork.tag(stage)) : stages.get(from);
            one = one.partitionCustom((Integer task, int tasks) -> task, Job::taskOf);
            all = all == null ? one : union(all, one);
        }
        return all;
    }

    @SuppressWarnings("unchecked") // DataStream.union takes an array of a generic type
    private static DataStream<byte[]> union(DataStream<byte[]> a, DataStream<byte[]> b) {
        return a.union(b);
    }
}
