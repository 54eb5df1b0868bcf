package millrace.storm;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import millrace.bridge.Job;
import millrace.bridge.Local;
import millrace.bridge.Worker.Failure;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.generated.AuthorizationException;
import org.apache.storm.generated.ErrorInfo;
import org.apache.storm.generated.InvalidTopologyException;
import org.apache.storm.generated.Nimbus;
import org.apache.storm.generated.NotAliveException;
import org.apache.storm.generated.SupervisorSummary;
import org.apache.storm.generated.TopologyInfo;
import org.apache.storm.shade.net.minidev.json.JSONValue;
import org.apache.storm.thrift.TException;
import org.apache.storm.utils.NimbusLeaderNotFoundException;
import org.apache.storm.utils.ObjectReader;
import org.apache.storm.utils.Utils;

/** Speaks to Nimbus for the submitter. Its arguments are Nimbus's address, for messages, and one of: run, list, kill NAME. */
public final class Client {
    /** How long a run waits for its slots and its name, which the last job may be about to free. */
    private static final int ROOM_SECONDS = 10;
    /** Nimbus schedules every 10 s by default. */
    private static final int SCHEDULE_SECONDS = 20;
    /** A topology runs on while its Nimbus is restarted. */
    private static final int SILENCE_SECONDS = 30;
    private static final int POLL_MILLIS = 250;

    private Client() {}

    public static void main(String[] args) {
        Configurator.setAllLevels("", Level.OFF);
        try {
            switch (args[1]) {
                case "run" -> run();
                case "list" -> list();
                default -> kill(args[2]);
            }
        } catch (NimbusLeaderNotFoundException e) {
            Local.fail(new Failure("no leading Nimbus answers at " + args[0]
                    + ": that may be another server's port, or the cluster may want a log-in that your storm.yaml does not have"));
        } catch (AuthorizationException e) {
            Local.fail(new Failure("the cluster refuses: " + e.get_msg()));
        } catch (InvalidTopologyException e) {
            Local.fail(new Failure("the cluster refuses the job: " + e.get_msg()));
        } catch (Exception | LinkageError e) {
            Local.fail(e);
        }
        Local.exit(0);
    }

    private static void list() throws TException {
        System.out.println(JSONValue.toJSONString(Master.topologies().stream().map(t -> Map.of(
                "name", t.get_name(), "id", t.get_id(), "state", t.get_status(), "seconds", t.get_uptime_secs(), "tasks", t.get_num_tasks())).toList()));
    }

    private static void kill(String name) throws TException, Failure {
        remove(Master.find(t -> t.get_name().equals(name) || t.get_id().equals(name))
                .orElseThrow(() -> new Failure("no job called \"" + name + "\" is running on the cluster")).get_id());
    }

    /** Kills a topology, and waits a while for its name to be free. */
    private static void remove(String id) throws TException {
        Master.kill(id);
        for (long began = System.nanoTime(); !after(began, ROOM_SECONDS) && Master.find(t -> t.get_id().equals(id)).isPresent(); ) {
            Utils.sleep(POLL_MILLIS);
        }
    }

    private static void run() throws Exception {
        CountDownLatch released = new CountDownLatch(1);
        Local.whenReleased(released::countDown);
        String name = Job.get().name();
        Map<String, Object> settings = Topologies.settings();
        int workers = Math.min(ObjectReader.getInt(settings.get(Config.TOPOLOGY_WORKERS)), tasks());
        for (long began = System.nanoTime(); !hasRoom(name, workers, after(began, ROOM_SECONDS)); ) {
            Utils.sleep(POLL_MILLIS);
        }
        if (released.getCount() == 0) {
            return;
        }
        try {
            StormSubmitter.submitTopology(name, settings, Topologies.build());
        } catch (RuntimeException e) {
            throw e.getCause() instanceof TException answer ? answer : e;
        }
        String id = Master.ask(nimbus -> nimbus.getTopologySummaryByName(name)).get_id();
        Local.accepted();
        try {
            follow(id, released);
        } finally {
            remove(id);
        }
    }

    private static int tasks() {
        int tasks = 0;
        for (int stage = 0; stage < Job.get().stages(); stage++) {
            tasks += Job.get().tasks(stage);
        }
        return tasks;
    }

    /** Storm itself would take a job that has too few slots, and run it on fewer workers or leave it waiting. */
    private static boolean hasRoom(String name, int workers, boolean lastTry) throws TException, Failure {
        var cluster = Master.ask(Nimbus.Iface::getClusterInfo);
        var namesake = cluster.get_topologies().stream().filter(t -> t.get_name().equals(name)).findAny();
        if (namesake.isPresent() && (lastTry || !namesake.get().get_status().equals("KILLED"))) {
            throw new Failure("a job called " + name + " is running on the cluster already; kill it, or choose another --topology-name");
        }
        List<SupervisorSummary> hosts = cluster.get_supervisors();
        int slots = hosts.stream().mapToInt(SupervisorSummary::get_num_workers).sum();
        int free = slots - cluster.get_topologies().stream().mapToInt(t -> t.get_num_workers()).sum();
        if (lastTry && free < workers) {
            throw new Failure("the job needs " + workers + " slots, and " + Math.max(free, 0) + " of the cluster's " + slots
                    + " are free; lower " + Config.TOPOLOGY_WORKERS + ", or add supervisors");
        }
        return namesake.isEmpty() && free >= workers;
    }

    /** Returns when the submitter lets go, and throws what ends the job before that. */
    private static void follow(String id, CountDownLatch released) throws TException, Failure, InterruptedException {
        for (long answered = System.nanoTime(); !released.await(1, TimeUnit.SECONDS); ) {
            try {
                check(Master.ask(nimbus -> nimbus.getTopologyInfo(id)));
                answered = System.nanoTime();
            } catch (NotAliveException e) {
                throw killed();
            } catch (TException | NimbusLeaderNotFoundException e) {
                if (after(answered, SILENCE_SECONDS)) {
                    throw e;
                }
            }
        }
    }

    private static void check(TopologyInfo topology) throws Failure {
        if (topology.get_status().equals("KILLED")) {
            throw killed();
        }
        ErrorInfo first = topology.get_errors().values().stream().flatMap(List::stream)
                .min((a, b) -> a.get_error_time_secs() - b.get_error_time_secs()).orElse(null);
        if (first != null) {
            throw new Failure(first.get_error().split("\n\tat ")[0].replace(Failure.class.getName() + ": ", ""));
        }
        if (topology.get_executors().isEmpty() && topology.get_uptime_secs() > SCHEDULE_SECONDS) {
            throw new Failure("the cluster has found no slot for the job" + (topology.is_set_sched_status() ? ": " + topology.get_sched_status() : ""));
        }
    }

    private static Failure killed() {
        return new Failure("the job was killed");
    }

    private static boolean after(long nanos, int seconds) {
        return System.nanoTime() - nanos >= TimeUnit.SECONDS.toNanos(seconds);
    }
}
