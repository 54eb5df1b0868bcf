package millrace.bridge;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;

/** For the main method of a JVM that the submitter has started: an in-process cluster, or a cluster's client. */
public final class Local {
    private static final int LONGEST_REASON = 4000;

    private Local() {}

    /** Ends this JVM, and so its workers, as soon as the submitter closes its standard input or dies. */
    public static void exitWithSubmitter() {
        whenReleased(() -> exit(0));
    }

    /** Runs the action on another thread, as soon as the submitter closes this JVM's standard input or dies. */
    public static void whenReleased(Runnable action) {
        Thread lifeline = new Thread(() -> {
            try {
                System.in.transferTo(OutputStream.nullOutputStream());
            } catch (IOException e) {
                // That is an end too.
            }
            action.run();
        }, "lifeline");
        lifeline.setDaemon(true);
        lifeline.start();
    }

    /** Tells the submitter that the cluster has taken the job. A client prints nothing else on standard output. */
    public static void accepted() {
        System.out.println("accepted");
    }

    /** Gives the submitter the innermost cause as the run's error, and ends this JVM. */
    public static void fail(Throwable failure) {
        Throwable cause = failure;
        while (cause.getCause() != null && !(cause instanceof Worker.Failure)) {
            cause = cause.getCause();
        }
        String reason = cause instanceof Worker.Failure ? cause.getMessage() : cause.toString();
        if (cause != failure && failure instanceof IllegalArgumentException) {
            reason = failure.getMessage() + " " + reason;
        }
        System.err.println("\0failed: " + reason.substring(0, Math.min(reason.length(), LONGEST_REASON)) + "\0");
        exit(1);
    }

    /** The job's own folder, or null in a JVM that the submitter did not start. */
    public static String folder() {
        return System.getProperty("millrace.folder");
    }

    /** Ends this JVM at once. It removes the job's folder, which a submitter that was killed cannot. */
    public static void exit(int status) {
        if (folder() != null) {
            Cargo.remove(new File(folder()));
        }
        Cargo.abandon();
        Runtime.getRuntime().halt(status);
    }
}
