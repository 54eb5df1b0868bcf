package millrace.bridge;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** The worker and the files that came in the jar. They are unpacked once in a JVM, and removed when its last task closes. */
final class Cargo {
    private static Path folder;
    private static int users;

    private Cargo() {}

    static synchronized Path acquire(Job job) throws IOException {
        if (users == 0) {
            folder = Files.createTempDirectory("millrace-");
            try {
                unpack(job);
            } catch (IOException e) {
                remove(folder.toFile());
                throw e;
            }
        }
        users++;
        return folder;
    }

    private static void unpack(Job job) throws IOException {
        for (String name : job.all("cargo")) {
            Path file = folder.resolve(name);
            Files.createDirectories(file.getParent());
            try (InputStream in = Cargo.class.getResourceAsStream("/millrace/cargo/" + name)) {
                Files.copy(in, file);
            }
        }
        folder.resolve("worker").toFile().setExecutable(true);
    }

    static synchronized void release() {
        if (--users == 0) {
            remove(folder.toFile());
        }
    }

    /** For a JVM that is about to halt. */
    static synchronized void abandon() {
        if (users > 0) {
            remove(folder.toFile());
        }
    }

    /** Removes what it can, and follows no link. */
    static void remove(File file) {
        File[] children = Files.isSymbolicLink(file.toPath()) ? null : file.listFiles();
        for (int i = 0; children != null && i < children.length; i++) {
            remove(children[i]);
        }
        file.delete();
    }
}
