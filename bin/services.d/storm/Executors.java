import java.util.Map;
import org.apache.storm.generated.ExecutorSummary;
import org.apache.storm.generated.TopologySummary;
import org.apache.storm.utils.NimbusClient;

/** Prints a line for each executor in Nimbus's topology info: topology, component, worker's port, tuples emitted, tuples executed. */
public final class Executors {
    private Executors() {}

    public static void main(String[] args) throws Exception {
        NimbusClient.withConfiguredClient(nimbus -> {
            for (TopologySummary topology : nimbus.getTopologySummaries()) {
                for (ExecutorSummary executor : nimbus.getTopologyInfo(topology.get_id()).get_executors()) {
                    var stats = executor.get_stats();
                    long emitted = stats == null ? 0 : total(stats.get_emitted());
                    long executed = stats == null || !stats.get_specific().is_set_bolt() ? 0 : total(stats.get_specific().get_bolt().get_executed());
                    System.out.printf("%s\t%s\t%d\t%d\t%d%n", topology.get_name(), executor.get_component_id(), executor.get_port(), emitted, executed);
                }
            }
        });
    }

    private static long total(Map<String, ? extends Map<?, Long>> byWindow) {
        var byStream = byWindow.get(":all-time");
        return byStream == null ? 0 : byStream.values().stream().mapToLong(Long::longValue).sum();
    }
}
