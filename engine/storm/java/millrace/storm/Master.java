package millrace.storm;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.storm.Config;
import org.apache.storm.generated.KillOptions;
import org.apache.storm.generated.Nimbus;
import org.apache.storm.generated.NotAliveException;
import org.apache.storm.generated.TopologySummary;
import org.apache.storm.thrift.TException;
import org.apache.storm.utils.NimbusClient;
import org.apache.storm.utils.Utils;
import org.slf4j.LoggerFactory;

/** The Nimbus that this JVM's storm.yaml names. Each question has a connection of its own, so a new leader is followed. */
final class Master {
    interface Question<T> {
        T of(Nimbus.Iface nimbus) throws TException;
    }

    private static final int ANSWER_MILLIS = 10_000;
    /** Long enough for a submitter that is still there to read the task's error, and to kill the topology itself. */
    private static final int ABANDONED_MILLIS = 10_000;

    private Master() {}

    static <T> T ask(Question<T> question) throws TException {
        Map<String, Object> once = Map.of(Config.STORM_NIMBUS_RETRY_TIMES, 0);
        try (NimbusClient client = NimbusClient.Builder.withConf(once).withTimeout(ANSWER_MILLIS).build()) {
            return question.of(client.getClient());
        }
    }

    static List<TopologySummary> topologies() throws TException {
        return ask(Nimbus.Iface::getTopologySummaries);
    }

    static Optional<TopologySummary> find(Predicate<TopologySummary> wanted) throws TException {
        return topologies().stream().filter(wanted).findAny();
    }

    /** Kills a topology at once, if it is still there. It goes by the ID, since the name may be another's by now. */
    static void kill(String id) throws TException {
        Optional<TopologySummary> topology = find(t -> t.get_id().equals(id));
        KillOptions now = new KillOptions();
        now.set_wait_secs(0);
        try {
            if (topology.isPresent()) {
                ask(nimbus -> {
                    nimbus.killTopologyWithOpts(topology.get().get_name(), now);
                    return null;
                });
            }
        } catch (NotAliveException e) {
            // Someone else was quicker.
        }
    }

    /** For a task that has failed: Storm would keep its topology for ever if the submitter's host has gone. */
    static void killIfAbandoned(String id) {
        Thread killer = new Thread(() -> {
            while (true) { // until the supervisor ends this JVM
                Utils.sleep(ABANDONED_MILLIS);
                try {
                    kill(id);
                } catch (TException | RuntimeException e) {
                    LoggerFactory.getLogger(Master.class).warn("The run is over, but its topology could not be killed", e);
                }
            }
        }, "killer");
        killer.setDaemon(true);
        killer.start();
    }
}
