package millrace.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.concurrent.TimeUnit;

/** A worker's process. What it prints goes to this JVM's standard error. */
final class Child {
    /** Java can give a child only three descriptors, so a shell moves the frames out of reach of its prints. */
    private static final String SCRIPT = "exec \"$0\" worker 3<&0 4>&1 </dev/null >&2";
    private static final int CANNOT_EXECUTE = 126;
    private static final int NOT_FOUND = 127;
    private static final int KEPT_CHARS = 3000;

    final Process process;
    private final Thread relay = new Thread(this::relay, "worker's output");
    private final StringBuffer lastWords = new StringBuffer();

    Child(String executable) throws IOException {
        process = new ProcessBuilder("/bin/sh", "-c", SCRIPT, executable).start();
        relay.setDaemon(true);
        relay.start();
    }

    private void relay() {
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(process.getErrorStream(), UTF_8))) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                System.err.println(line);
                if (line.startsWith("panic: ") || line.startsWith("fatal error: ")) {
                    lastWords.setLength(0); // Go gives the cause first, and then pages of stacks
                }
                if (lastWords.length() < KEPT_CHARS) {
                    lastWords.append('\n').append(line);
                }
            }
        } catch (IOException e) {
            // The process has ended.
        }
    }

    /** Whether the shell could not run the executable. */
    boolean couldNotStart() {
        return !process.isAlive() && (process.exitValue() == CANNOT_EXECUTE || process.exitValue() == NOT_FOUND);
    }

    /** Whether that was because another thread's new process still held the executable open for writing. */
    boolean wasBusy() {
        return lastWords.indexOf("busy") >= 0;
    }

    /** Ends the process, and says how it ended. */
    String end() {
        try {
            process.getOutputStream().close();
        } catch (IOException e) {
            // It has gone already.
        }
        try {
            if (!process.waitFor(3, TimeUnit.SECONDS)) {
                process.destroyForcibly().waitFor();
            }
            relay.join(1000);
        } catch (InterruptedException e) {
            process.destroyForcibly();
            Thread.currentThread().interrupt();
            return "was stopped";
        }
        String advice = process.exitValue() == CANNOT_EXECUTE
                ? "\nthis host is " + System.getProperty("os.name") + " on " + System.getProperty("os.arch") + "; name a build for it with --worker"
                : "";
        return "ended with status " + process.exitValue() + lastWords + advice;
    }
}
