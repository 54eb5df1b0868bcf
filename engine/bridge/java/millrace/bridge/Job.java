package millrace.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** The job that this jar was packed for. It holds the run's token, so it is not serializable: call {@link #get} in each JVM. */
public final class Job {
    private static Job loaded;

    private final Map<String, List<String>> description = new HashMap<>();
    private final int[] edgeFrom;
    final int[] edgeTo;

    private Job(String query) {
        for (String pair : query.split("&")) {
            String[] parts = pair.split("=", 2);
            description.computeIfAbsent(parts[0], key -> new ArrayList<>()).add(URLDecoder.decode(parts[1], UTF_8));
        }
        edgeFrom = all("edge.from").stream().mapToInt(Integer::parseInt).toArray();
        edgeTo = all("edge.to").stream().mapToInt(Integer::parseInt).toArray();
    }

    public static synchronized Job get() {
        if (loaded == null) {
            try (InputStream in = Job.class.getResourceAsStream("/millrace/job")) {
                loaded = new Job(new String(in.readAllBytes(), UTF_8));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return loaded;
    }

    public String name() {
        return one("name");
    }

    /** The engine's own settings. */
    public Map<String, String> settings() {
        Map<String, String> settings = new TreeMap<>();
        for (int i = 0; i < all("setting.key").size(); i++) {
            settings.put(all("setting.key").get(i), all("setting.value").get(i));
        }
        return settings;
    }

    /** Whether the run has a guarantee, and so wants the engine's checkpoints or acks. */
    public boolean isGuaranteed() {
        return !one("guarantee").equals("none");
    }

    /** Whether a task whose worker has died is to start again by itself, with no state. */
    public boolean patches() {
        return Boolean.parseBoolean(one("patches"));
    }

    /** The number of stages. Each comes after those that feed it, and stage 0 is the only source. */
    public int stages() {
        return all("stage.name").size();
    }

    /** The names of the stage's components, joined by " + ". */
    public String name(int stage) {
        return all("stage.name").get(stage);
    }

    public int tasks(int stage) {
        return Integer.parseInt(all("stage.tasks").get(stage));
    }

    /** The stages that feed this one. */
    public int[] inputs(int stage) {
        return neighbours(stage, edgeTo, edgeFrom);
    }

    /** The stages that this one feeds. */
    public int[] outputs(int stage) {
        return neighbours(stage, edgeFrom, edgeTo);
    }

    private static int[] neighbours(int stage, int[] near, int[] far) {
        return IntStream.range(0, near.length).filter(e -> near[e] == stage && far[e] != stage).map(e -> far[e]).distinct().sorted().toArray();
    }

    /** The stage that a record goes to. */
    public int stageOf(byte[] record) {
        return edgeTo[record[Records.AT_EDGE] & 0xff];
    }

    /** The task of that stage that a record goes to. */
    public static int taskOf(byte[] record) {
        return record[Records.AT_TARGET] & 0xff;
    }

    List<String> all(String key) {
        return description.getOrDefault(key, List.of());
    }

    String one(String key) {
        return all(key).isEmpty() ? "" : all(key).get(0);
    }
}
