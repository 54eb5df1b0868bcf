package millrace.storm;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import millrace.bridge.Job;
import millrace.bridge.Local;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.storm.Config;
import org.apache.storm.DaemonConfig;
import org.apache.storm.LocalCluster;
import org.apache.storm.metricstore.NoOpMetricStore;
import org.apache.storm.shade.org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.storm.shade.org.apache.zookeeper.server.ZooKeeperServer;

/** Runs the job on a LocalCluster, until the submitter lets go. */
public final class InProcess {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private InProcess() {}

    public static void main(String[] args) {
        Local.exitWithSubmitter();
        Configurator.setAllLevels("", Level.ERROR);
        try {
            Map<String, Object> settings = Topologies.settings();
            Map<String, Object> daemons = Map.of(
                    Config.STORM_ZOOKEEPER_SERVERS, List.of(LOOPBACK.getHostAddress()),
                    Config.STORM_ZOOKEEPER_PORT, startZooKeeper(),
                    Config.STORM_LOCAL_HOSTNAME, LOOPBACK.getHostAddress(),
                    DaemonConfig.STORM_METRIC_STORE_CLASS, NoOpMetricStore.class.getName(),
                    DaemonConfig.STORM_DAEMON_METRICS_REPORTER_PLUGINS, List.of());
            new LocalCluster.Builder().withSupervisors(1).withPortsPerSupervisor(1).withDaemonConf(daemons).build()
                    .submitTopology(Job.get().name(), settings, Topologies.build());
        } catch (Exception | LinkageError e) {
            Local.fail(e);
        }
    }

    /** Returns its port, the only one that this JVM opens. LocalCluster's own ZooKeeper would listen on every interface. */
    private static int startZooKeeper() throws IOException, InterruptedException {
        System.setProperty("zookeeper.forceSync", "no");
        File folder = Files.createTempDirectory("zookeeper").toFile();
        ServerCnxnFactory listener = ServerCnxnFactory.createFactory(new InetSocketAddress(LOOPBACK, 0), 0);
        listener.startup(new ZooKeeperServer(folder, folder, ZooKeeperServer.DEFAULT_TICK_TIME));
        return listener.getLocalPort();
    }
}
