package millrace.storm;

import java.util.ArrayDeque;
import java.util.Deque;
import millrace.bridge.Worker;

/** The tuples of a spout's worker that are not yet acked, by the pull that gave them. */
final class Pending {
    /** A tuple's message id, which holds all that its replay needs. */
    static final class Message {
        final Pull pull;
        final int taskId;
        final byte[] record;
        final long emitted = System.nanoTime();

        Message(Pull pull, int taskId, byte[] record) {
            this.pull = pull;
            this.taskId = taskId;
            this.record = record;
        }
    }

    private final class Pull {
        final Pending of = Pending.this;
        int unacked;
    }

    private final Worker worker;
    private final Deque<Pull> pulls = new ArrayDeque<>();
    private long settled;

    Pending(Worker worker) {
        this.worker = worker;
    }

    /** Tells the worker how many pulls are acked in full, and starts another. */
    void nextPull() {
        for (; !pulls.isEmpty() && pulls.getFirst().unacked == 0; settled++) {
            pulls.removeFirst();
        }
        worker.settle(settled);
        pulls.addLast(new Pull());
    }

    Message add(int taskId, byte[] record) {
        pulls.getLast().unacked++;
        return new Message(pulls.getLast(), taskId, record);
    }

    /** Whether the message is this worker's. That of one before it is read again, and so needs no replay. */
    boolean holds(Message message) {
        return message.pull.of == this;
    }

    void ack(Message message) {
        message.pull.unacked--;
        worker.acked(System.nanoTime() - message.emitted);
    }
}
