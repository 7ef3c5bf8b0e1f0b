package org.jmca.core.team;

import static org.jmca.spi.bcol.ElementType.BYTE;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jmca.core.collective.Operation;
import org.jmca.core.team.UnevenCollectives.Result;
import org.jmca.spi.job.LocalBuffer;

/**
 * One team's collectives on encoded objects. The members first tell each other the counts, in bytes. One that has failed
 * to encode tells the length of its reason instead, complemented. The first such member then broadcasts its reason, and
 * all throw.
 */
public record ObjectCollectives(
        Exchange exchange, DataCollectives data, Reductions reductions, UnevenCollectives uneven) {
    /** Returns a new array on every member, the root too. */
    public byte[] broadcast(CallKind kind, Encoded own, int root) {
        boolean isRoot = exchange.rank == root;
        long count = reductions.allReduce(kind.signature(BYTE, root), 0, isRoot ? count(own) : 0, Operation.OVERLAY);
        throwIfFailed(own, count, root);
        MemorySegment array = uneven.allocate(BYTE, count).memory();
        if (isRoot) {
            array.copyFrom(MemorySegment.ofArray(own.bytes()));
        }
        exchange.profile.countForAll(count, isRoot);
        data.broadcast(array, root);
        return (byte[]) array.heapBase().orElseThrow();
    }

    public Result scatter(Encoded own, int root) {
        long signature = CallKind.SCATTER_OBJECTS.signature(BYTE, root);
        long count = data.words(CallKind.SCATTER, signature, 0, 1, counts(own), root)[0];
        throwIfFailed(own, count, root);
        long[] sent = Arrays.copyOf(own.counts(), exchange.size);
        return uneven.intoNewArray(signature, memory(own), BYTE, sent, uneven.only(root, count), false);
    }

    public Result gather(Encoded own, int root) {
        long signature = CallKind.GATHER_OBJECTS.signature(BYTE, root);
        long[] counts = checked(own, data.allGather(signature, 0, count(own)));
        long[] received = exchange.rank == root ? counts : new long[exchange.size];
        return uneven.intoNewArray(signature, memory(own), BYTE, uneven.only(root, count(own)), received, false);
    }

    public Result allGather(Encoded own) {
        long signature = CallKind.ALL_GATHER_OBJECTS.signature();
        long[] counts = checked(own, data.allGather(signature, 0, count(own)));
        LocalBuffer array = uneven.allocate(BYTE, UnevenCollectives.sum(counts));
        uneven.allGather(signature, array, memory(own), counts, false);
        return new Result(array.memory(), counts);
    }

    public Result allToAll(Encoded own) {
        long signature = CallKind.ALL_TO_ALL_OBJECTS.signature();
        long[] received = checked(own, data.words(CallKind.ALL_TO_ALL, signature, 0, exchange.size, counts(own), 0));
        return uneven.intoNewArray(signature, memory(own), BYTE, own.counts(), received, false);
    }

    /**
     * Makes sure that all members are in the same call, and then runs a part of it that consists of messages. If that
     * throws, the job fails, since other members would wait for those messages for ever.
     */
    public void runMessages(CallKind kind, Runnable messages) {
        data.sync(kind.signature(), 0);
        try {
            messages.run();
        } catch (RuntimeException e) {
            exchange.abandon(e);
            throw e;
        }
    }

    private long[] checked(Encoded own, long[] counts) {
        for (int member = 0; member < exchange.size; member++) {
            throwIfFailed(own, counts[member], member);
        }
        return counts;
    }

    private void throwIfFailed(Encoded own, long count, int member) {
        if (count < 0) {
            String call = exchange.toString();
            String reason = data.shareReason(own.bytes(), (int) ~count, member);
            throw exchange.services.job().error(call + " failed: " + reason);
        }
    }

    private static long count(Encoded own) {
        return own.failed() ? ~own.bytes().length : own.bytes().length;
    }

    private long[] counts(Encoded own) {
        if (!own.failed()) {
            return own.counts();
        }
        long[] marks = new long[exchange.size];
        Arrays.fill(marks, count(own));
        return marks;
    }

    private static LocalBuffer memory(Encoded own) {
        return LocalBuffer.of(MemorySegment.ofArray(own.bytes()), Byte.BYTES);
    }
}
