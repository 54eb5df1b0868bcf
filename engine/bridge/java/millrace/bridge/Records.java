package millrace.bridge;

/** Reads the head of a record, as record.go lays it out. */
public final class Records {
    static final int AT_TARGET = 0;
    static final int AT_EDGE = 2;
    static final int AT_FLAGS = 3;
    static final int FLAG_EXCHANGE = 1;
    private static final int FLAG_MARKER = 2;
    private static final int HEAD = 4;

    private Records() {}

    public static boolean isMarker(byte[] record) {
        return (record[AT_FLAGS] & FLAG_MARKER) != 0;
    }

    /** A copy that its receiver takes at once, without waiting for more. */
    public static byte[] urgent(byte[] record) {
        byte[] copy = record.clone();
        copy[AT_FLAGS] |= FLAG_EXCHANGE;
        return copy;
    }

    /** The stream time of a tuple, in a job that {@link Job#patches}. */
    public static long time(byte[] tuple) {
        return varint(tuple, HEAD);
    }

    /** The rest of its place, which names the input record that caused it. It is 0 if a timer did. */
    public static long order(byte[] tuple) {
        int at = HEAD;
        while (tuple[at] < 0) {
            at++;
        }
        return varint(tuple, at + 1);
    }

    private static long varint(byte[] bytes, int start) {
        long n = 0;
        for (int at = start; ; at++) {
            n |= (long) (bytes[at] & 0x7f) << 7 * (at - start);
            if (bytes[at] >= 0) {
                return n >>> 1 ^ -(n & 1);
            }
        }
    }
}
