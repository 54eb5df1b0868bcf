package millrace.flink;

import java.util.ArrayList;
import java.util.List;
import millrace.bridge.Job;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/** Parts the records of a stage that feeds several. It is chained to the stage, since a source has no side outputs. */
final class Fork extends ProcessFunction<byte[], byte[]> {
    private static final long serialVersionUID = 1L;

    private transient Job job;
    private transient List<OutputTag<byte[]>> tags;

    static OutputTag<byte[]> tag(int stage) {
        return new OutputTag<>(Integer.toString(stage), Main.RECORD);
    }

    @Override
    public void open(OpenContext context) {
        job = Job.get();
        tags = new ArrayList<>();
        for (int stage = 0; stage < job.stages(); stage++) {
            tags.add(tag(stage));
        }
    }

    @Override
    public void processElement(byte[] record, Context context, Collector<byte[]> out) {
        context.output(tags.get(job.stageOf(record)), record);
    }
}
