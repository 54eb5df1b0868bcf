package millrace.storm;

import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import millrace.bridge.Job;
import millrace.bridge.Worker;
import org.apache.storm.Config;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.shade.net.minidev.json.JSONValue;
import org.apache.storm.topology.BoltDeclarer;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;
import org.apache.storm.utils.Utils;
import org.apache.storm.validation.ConfigValidation;

/** Builds Storm's topology from the plan: a component for each stage, and a direct stream of byte arrays out of each. */
final class Topologies {
    private Topologies() {}

    static StormTopology build() {
        Job job = Job.get();
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout(job.name(0), new FirstStage(), job.tasks(0));
        for (int stage = 1; stage < job.stages(); stage++) {
            BoltDeclarer bolt = builder.setBolt(job.name(stage), new LaterStage(stage), job.tasks(stage));
            for (int from : job.inputs(stage)) {
                bolt.directGrouping(job.name(from));
            }
        }
        return builder.createTopology();
    }

    static void declareRecords(OutputFieldsDeclarer declarer) {
        declarer.declare(true, new Fields("record"));
    }

    /** The topology's settings, once Storm has found nothing wrong with them. settings.go writes them. */
    static Map<String, Object> settings() throws Worker.Failure, IllegalAccessException {
        Map<String, String> given = Job.get().settings();
        Map<String, Object> defaults = Utils.readDefaultConfig();
        Set<String> known = knownKeys(defaults);
        for (String key : given.remove("strict").split(" ")) {
            if (!key.isEmpty() && !known.contains(key)) {
                throw new Worker.Failure("--set: " + key + " is not a setting, of Storm or of the suite");
            }
        }
        Map<String, Object> conf = new HashMap<>();
        given.forEach((key, json) -> conf.put(key, JSONValue.parse(json)));
        for (String key : given.keySet()) {
            try {
                Map<String, Object> alone = new HashMap<>(defaults);
                alone.put(key, conf.get(key));
                ConfigValidation.validateFields(alone);
            } catch (IllegalArgumentException e) {
                throw new Worker.Failure("Storm refuses " + key + ": " + e.getMessage());
            }
        }
        return conf;
    }

    private static Set<String> knownKeys(Map<String, Object> defaults) throws IllegalAccessException {
        Set<String> keys = new HashSet<>(defaults.keySet());
        for (Field field : Config.class.getFields()) {
            keys.add(String.valueOf(field.get(null)));
        }
        return keys;
    }
}
