package millrace.storm;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import millrace.bridge.Records;
import org.apache.storm.tuple.Tuple;

/** A bolt's input that is not yet acked, by the input record that caused it. What a timer caused has no anchor. */
final class Anchors {
    private record Cause(long time, long order, List<Tuple> tuples) {}

    private final Map<Long, Cause> causes = new LinkedHashMap<>();

    void hold(Tuple tuple, byte[] record) {
        long order = orderOf(record);
        if (order != 0) {
            causes.computeIfAbsent(order, key -> new Cause(Records.time(record), order, new ArrayList<>(1))).tuples.add(tuple);
        }
    }

    /** The tuples that an output is anchored to, or null. */
    List<Tuple> of(byte[] record) {
        Cause cause = causes.get(orderOf(record));
        return cause == null ? null : cause.tuples;
    }

    private static long orderOf(byte[] record) {
        return record.length == Task.NUDGE.length || Records.isMarker(record) ? 0 : Records.order(record);
    }

    /** Lets go of the tuples below a place. */
    void release(long time, long order, Consumer<Tuple> ack) {
        causes.values().removeIf(cause -> {
            boolean below = cause.time < time || cause.time == time && Long.compareUnsigned(cause.order, order) < 0;
            if (below) {
                cause.tuples.forEach(ack);
            }
            return below;
        });
    }
}
