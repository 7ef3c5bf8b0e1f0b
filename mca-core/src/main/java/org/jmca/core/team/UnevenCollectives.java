package org.jmca.core.team;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.Function;
import org.jmca.core.collective.Operation;
import org.jmca.core.collective.StagedBlocks;
import org.jmca.core.collective.UnevenBlocks;
import org.jmca.core.collective.Workspace;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Operator;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.bcol.Step;
import org.jmca.spi.job.LocalBuffer;

/**
 * One team's collectives on blocks of any lengths. The members first tell each other the counts, in elements. One that
 * has too much with gaps to pack at once marks its counts, and then all go piece by piece.
 */
public final class UnevenCollectives {
    private static final Reduction LEAST = new Reduction(ElementType.LONG, Operator.MIN);
    private static final Reduction GREATEST = new Reduction(ElementType.LONG, Operator.MAX);
    private static final long ALL_FIT = Long.MAX_VALUE;
    private static final long WHOLE = Long.MAX_VALUE;

    /** JVMs refuse arrays within a few elements of the greatest int. */
    static final long LONGEST_ARRAY = Integer.MAX_VALUE - 8;

    private final Exchange exchange;
    private final DataCollectives data;
    private final Reductions reductions;
    private final int size;

    /** A new array, and how many of its elements came from each rank. */
    @SuppressWarnings("ArrayRecordComponent") // It only passes them on to the API.
    public record Result(MemorySegment array, long[] counts) {}

    UnevenCollectives(Exchange exchange, DataCollectives data, Reductions reductions) {
        this.exchange = exchange;
        this.data = data;
        this.reductions = reductions;
        this.size = exchange.size;
    }

    public long[] concat(LocalBuffer destination, LocalBuffer source, ElementType type) {
        long signature = CallKind.CONCAT.signature(type, 0);
        long count = marked(source.length(), needsPieces(source) || needsPieces(destination));
        long[] pairs = data.allGather(signature, 0, count, destination.length());
        long[] counts = new long[size];
        Arrays.setAll(counts, member -> pairs[2 * member]);
        boolean inPieces = unmark(counts);
        long total = sum(counts);
        for (int member = 0; member < size; member++) {
            if (pairs[2 * member + 1] < total) {
                throw tooShort("concat", member, pairs[2 * member + 1], total);
            }
        }
        allGather(signature, destination, source, counts, inPieces);
        return counts;
    }

    public Result concat(LocalBuffer source, ElementType type) {
        long signature = CallKind.CONCAT_NEW.signature(type, 0);
        long[] counts = data.allGather(signature, 0, marked(source.length(), needsPieces(source)));
        boolean inPieces = unmark(counts);
        LocalBuffer array = allocate(type, sum(counts));
        allGather(signature, array, source, counts, inPieces);
        return new Result(array.memory(), counts);
    }

    public Result concat(LocalBuffer source, ElementType type, int root) {
        long signature = CallKind.CONCAT_AT_ROOT.signature(type, root);
        long[] counts = data.allGather(signature, 0, marked(source.length(), needsPieces(source)));
        boolean inPieces = unmark(counts);
        long[] received = exchange.rank == root ? counts : new long[size];
        return intoNewArray(signature, source, type, only(root, source.length()), received, inPieces);
    }

    public long[] allToAll(LocalBuffer destination, LocalBuffer source, ElementType type, long[] counts) {
        long signature = CallKind.ALL_TO_ALL_UNEVEN.signature(type, 0);
        long[] told = marked(counts, needsPieces(source) || needsPieces(destination));
        long[] received = data.words(CallKind.ALL_TO_ALL, signature, 0, size, told, 0);
        boolean inPieces = unmark(received);
        long total = sum(received);
        long capacity = destination.length();
        long firstShort = reductions.allReduce(signature, 0, capacity < total ? exchange.rank : ALL_FIT, LEAST);
        if (firstShort != ALL_FIT) {
            long[] pairs = data.allGather(signature, 0, capacity, total);
            int member = (int) firstShort;
            throw tooShort("allToAll", member, pairs[2 * member], pairs[2 * member + 1]);
        }
        allToAll(signature, destination, source, counts, received, inPieces);
        return received;
    }

    public Result allToAll(LocalBuffer source, ElementType type, long[] counts) {
        long signature = CallKind.ALL_TO_ALL_NEW.signature(type, 0);
        long[] received = data.words(CallKind.ALL_TO_ALL, signature, 0, size, marked(counts, needsPieces(source)), 0);
        boolean inPieces = unmark(received);
        return intoNewArray(signature, source, type, counts, received, inPieces);
    }

    /** Off the root, the source and the counts are empty. */
    public Result scatter(LocalBuffer source, ElementType type, long[] counts, int root) {
        long signature = CallKind.SCATTER_BLOCKS.signature(type, root);
        long[] count = data.words(CallKind.SCATTER, signature, 0, 1, marked(counts, needsPieces(source)), root);
        boolean inPieces = unmark(count);
        return intoNewArray(signature, source, type, Arrays.copyOf(counts, size), only(root, count[0]), inPieces);
    }

    Result intoNewArray(
            long signature, LocalBuffer source, ElementType type, long[] sent, long[] received, boolean inPieces) {
        LocalBuffer array = allocate(type, sum(received));
        allToAll(signature, array, source, sent, received, inPieces);
        return new Result(array.memory(), received);
    }

    /** A member that cannot have its array says so in the exchange that the others send their data with. */
    LocalBuffer allocate(ElementType type, long length) {
        try {
            if (length <= LONGEST_ARRAY) {
                return LocalBuffer.of(type.newArray((int) length), type.width());
            }
        } catch (OutOfMemoryError full) {
            // All members are told below.
        }
        data.sync(CallKind.NO_ROOM.signature(type, 0), length);
        throw exchange.noRoom(exchange.envelope.call());
    }

    void allGather(long signature, LocalBuffer destination, LocalBuffer source, long[] counts, boolean inPieces) {
        exchange.profile.countForAll(source.byteSize(), true);
        StagedBlocks to = StagedBlocks.destination(exchange.workspace, destination, counts, null);
        StagedBlocks from = StagedBlocks.source(exchange.workspace, source, new long[] {source.length()}, null);
        long longest = inPieces ? max(counts) : WHOLE;
        move(signature, to, from, longest, all -> all.allGather(to.piece(), from.piece(), to.sizes()));
    }

    private void allToAll(
            long signature,
            LocalBuffer destination,
            LocalBuffer source,
            long[] sent,
            long[] received,
            boolean inPieces) {
        exchange.profile.count(sent, destination.width());
        StagedBlocks to = StagedBlocks.destination(exchange.workspace, destination, received, null);
        StagedBlocks from = StagedBlocks.source(exchange.workspace, source, sent, null);
        long longest = inPieces ? reductions.allReduce(signature, 0, max(sent), GREATEST) : WHOLE;
        move(signature, to, from, longest, all -> all.allToAll(to.piece(), from.piece(), from.sizes(), to.sizes()));
    }

    /** Moves all at once, or as many pieces as the longest block of any member has. */
    private void move(long signature, StagedBlocks to, StagedBlocks from, long longest, Function<Group, Step> step) {
        Operation operation = new UnevenBlocks(exchange.workspace, step);
        long most = longest == WHOLE ? WHOLE : StagedCall.pieceLength(size, to.width());
        for (long done = 0; done < longest; done += most) {
            to.select(done, most);
            from.select(done, most);
            from.pack();
            exchange.run(signature, 0, operation.bind(to.piece(), from.piece(), null, 0));
            to.unpack();
        }
    }

    private static boolean needsPieces(LocalBuffer span) {
        return span.hasGaps() && span.byteSize() > Workspace.MAX_BUFFER;
    }

    private static long marked(long count, boolean mark) {
        return mark ? ~count : count;
    }

    private static long[] marked(long[] counts, boolean mark) {
        return mark ? Arrays.stream(counts).map(count -> ~count).toArray() : counts;
    }

    /** Restores the counts, and returns whether any was marked. */
    private static boolean unmark(long[] counts) {
        boolean any = false;
        for (int member = 0; member < counts.length; member++) {
            any |= counts[member] < 0;
            counts[member] = marked(counts[member], counts[member] < 0);
        }
        return any;
    }

    private RuntimeException tooShort(String call, int member, long capacity, long needed) {
        return exchange.services
                .job()
                .error(call + " on " + exchange.teamName + ": PE " + exchange.pes.get(member) + " would receive "
                        + needed + " elements, but its destination holds " + capacity + "; pass a longer one");
    }

    /** Counts that are 0 for all members but one. */
    long[] only(int member, long count) {
        long[] counts = new long[size];
        counts[member] = count;
        return counts;
    }

    private static long max(long[] counts) {
        return Arrays.stream(counts).max().orElse(0);
    }

    static long sum(long[] counts) {
        long total = 0;
        for (long count : counts) {
            total += count;
        }
        return total;
    }
}
