package millrace.bridge;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Carries frames to a worker's process and back, as frame.go describes. */
final class Channel {
    static final int HEAD = 9;
    private static final int MAX_FRAME = 64 << 20;
    private static final int IN_SHARED = 0x80;
    private static final int SHARED_QUESTION = 1 << 20;
    private static final int SHARED_SIZE = 3 << 20;
    private static final int LONG_BODY = 4 << 10;

    final Child child;
    private final String name;
    private final ByteBuffer shared;
    private int sharedAnswer = SHARED_QUESTION;

    // The last frame that was received.
    char kind;
    int number;
    int size;
    byte[] body = new byte[1 << 20];

    /** Starts the process. The file, which it is to map too, may be removed once it has answered. */
    Channel(String executable, String name, Path file) throws IOException {
        Files.write(file, new byte[SHARED_SIZE]); // a file with holes would crash both if the disk were full
        try (FileChannel open = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            shared = open.map(FileChannel.MapMode.READ_WRITE, 0, SHARED_SIZE);
        }
        this.name = name;
        child = new Child(executable);
    }

    /** Sends frame[HEAD, end) as a body, and uses the room before it. */
    void send(char asked, int withNumber, byte[] frame, int end) {
        int length = end - HEAD;
        boolean isShared = asked == 'R' && length >= LONG_BODY && length <= SHARED_QUESTION;
        if (isShared) {
            shared.position(0).put(frame, HEAD, length);
        }
        numbers(frame).putInt(length).put((byte) (isShared ? asked | IN_SHARED : asked)).putInt(withNumber);
        try {
            child.process.getOutputStream().write(frame, 0, isShared ? HEAD : end);
            child.process.getOutputStream().flush();
        } catch (IOException e) {
            // The worker has gone, and its last frame may say why.
        }
    }

    /** Reads the next frame, and returns whether it ends an answer. */
    boolean receive() throws Worker.Failure {
        read(HEAD);
        ByteBuffer head = numbers(body);
        size = head.getInt();
        int flagged = head.get() & 0xff;
        number = head.getInt();
        kind = (char) (flagged & ~IN_SHARED);
        if (size < 0 || size > (flagged == kind ? MAX_FRAME : SHARED_SIZE - sharedAnswer)) {
            throw new Worker.Failure("the worker of " + name + " sent a frame of " + Integer.toUnsignedString(size) + " bytes");
        }
        if (size > body.length) {
            body = new byte[Math.max(size, 2 * body.length)];
        }
        if (flagged == kind) {
            read(size);
        } else {
            shared.position(sharedAnswer).get(body, 0, size);
            sharedAnswer += size;
        }
        if (kind != 'A' && kind != 'D') {
            return false;
        }
        sharedAnswer = SHARED_QUESTION;
        return true;
    }

    private void read(int length) throws Worker.Lost {
        try {
            if (child.process.getInputStream().readNBytes(body, 0, length) < length) {
                throw new EOFException();
            }
        } catch (IOException e) {
            throw new Worker.Lost("the worker of " + name + " " + child.end());
        }
    }

    static ByteBuffer numbers(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
