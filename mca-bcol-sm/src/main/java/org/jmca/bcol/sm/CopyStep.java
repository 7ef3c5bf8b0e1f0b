package org.jmca.bcol.sm;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jmca.spi.job.Heap;

/**
 * Broadcast, gather, scatter, allGather and allToAll: each receiver copies its blocks straight out of the senders'
 * symmetric memory. A sender whose source lies elsewhere passes it through its stages, filling one while the other is
 * read. The root of a large broadcast, who has nothing to receive, writes the end of each receiver's block itself.
 */
final class CopyStep extends DataStep {
    private static final int NOBODY = -1;
    /** A shorter block is copied so soon that help gains nothing. */
    private static final long SHORTEST_SHARED = 16 << 10;

    /** How many bytes go to each member, if they get different blocks, which lie packed in the source. */
    final long[] sendSizes;

    /** How many bytes come from each member. They lie packed in the destination. */
    final long[] receiveSizes;

    private final long[] receiveOffsets;
    private MemorySegment source = MemorySegment.NULL;
    private MemorySegment destination = MemorySegment.NULL;
    private boolean blockEach;
    private int helper = NOBODY;
    private long piece;
    private long rounds;

    CopyStep(Board board) {
        super(board);
        this.sendSizes = new long[board.size];
        this.receiveSizes = new long[board.size];
        this.receiveOffsets = new long[board.size];
    }

    /** Sets up a step in which nothing moves, for the caller to fill in the sizes. */
    void prepare(MemorySegment to, MemorySegment from, boolean blockForEachReceiver) {
        destination = to;
        source = from;
        blockEach = blockForEachReceiver;
        helper = NOBODY;
        piece = blockEach ? board.stageSize / board.size : board.stageSize;
        Arrays.fill(sendSizes, 0);
        Arrays.fill(receiveSizes, 0);
    }

    void prepareBroadcast(MemorySegment data, int root) {
        if (board.me == root) {
            prepare(MemorySegment.NULL, data, false);
        } else {
            prepare(data, MemorySegment.NULL, false);
            receiveSizes[root] = data.byteSize();
        }
        helper = data.byteSize() >= SHORTEST_SHARED ? root : NOBODY;
    }

    @Override
    boolean run(long phase) {
        if (phase == 0) {
            writeNotes();
            return true;
        }
        if (phase == 1) {
            countRounds();
        }
        if (phase <= rounds && board.note(board.me, Board.SOURCE) == Heap.NOWHERE) {
            fillStage(phase - 1);
        }
        if (phase == 1 && helper == board.me) {
            writeEnds();
        } else if (phase == 1) {
            copyDirectBlocks();
        } else if (phase - 2 < rounds) {
            emptyStages(phase - 2);
        }
        // The last staged round reads notes, so one more meeting follows it.
        boolean more = phase <= (rounds == 0 ? 1 : rounds + 1);
        if (!more) {
            source = MemorySegment.NULL;
            destination = MemorySegment.NULL;
        }
        return more;
    }

    private void writeNotes() {
        long location = board.module.locate(source);
        long longest = blockEach ? 0 : source.byteSize();
        long sent = 0;
        long received = 0;
        for (int member = 0; member < board.size; member++) {
            board.setNote(Board.BLOCK_OFFSETS + member, sent);
            longest = Math.max(longest, member == board.me ? 0 : sendSizes[member]);
            sent += sendSizes[member];
            receiveOffsets[member] = received;
            received += receiveSizes[member];
        }
        board.setNote(Board.SOURCE, location);
        board.setNote(Board.DESTINATION, helper == NOBODY ? Heap.NOWHERE : board.module.locate(destination));
        board.setNote(Board.LONGEST_BLOCK, location == Heap.NOWHERE ? longest : 0);
    }

    private void countRounds() {
        long longest = 0;
        for (int member = 0; member < board.size; member++) {
            longest = Math.max(longest, board.note(member, Board.LONGEST_BLOCK));
        }
        rounds = Math.ceilDiv(longest, piece);
    }

    /** Members start at different senders, so that they do not all read one at once. */
    private void copyDirectBlocks() {
        for (int turn = 1; turn <= board.size; turn++) {
            int sender = (board.me + turn) % board.size;
            long size = receiveSizes[sender];
            long location = board.note(sender, Board.SOURCE);
            long offset = board.note(sender, Board.BLOCK_OFFSETS + board.me);
            if (size > 0 && sender == board.me) {
                MemorySegment.copy(source, offset, destination, receiveOffsets[sender], size);
            } else if (size > 0 && location != Heap.NOWHERE) {
                MemorySegment theirs = board.segmentAt(sender, location);
                long part = receiversPart(board.me, size);
                MemorySegment.copy(theirs, Heap.offsetOf(location) + offset, destination, receiveOffsets[sender], part);
            }
        }
    }

    private void writeEnds() {
        long size = source.byteSize();
        for (int member = 0; member < board.size; member++) {
            long start = receiversPart(member, size);
            if (start < size) {
                long location = board.note(member, Board.DESTINATION);
                MemorySegment theirs = board.segmentAt(member, location);
                MemorySegment.copy(source, start, theirs, Heap.offsetOf(location) + start, size - start);
            }
        }
    }

    /** How much of its block a member copies itself. With help, all members copy the same amount. */
    private long receiversPart(int member, long size) {
        boolean helped = helper != NOBODY
                && member != helper
                && board.note(helper, Board.SOURCE) != Heap.NOWHERE
                && board.note(member, Board.DESTINATION) != Heap.NOWHERE;
        return helped ? (size - size / board.size) / LINE * LINE : size;
    }

    private void fillStage(long round) {
        long stage = board.stage(board.me, round);
        if (!blockEach) {
            copyPiece(source, round * piece, board.memory, stage, source.byteSize(), round);
            return;
        }
        for (int member = 0; member < board.size; member++) {
            long offset = board.note(board.me, Board.BLOCK_OFFSETS + member) + round * piece;
            long size = member == board.me ? 0 : sendSizes[member];
            copyPiece(source, offset, board.memory, stage + member * piece, size, round);
        }
    }

    private void emptyStages(long round) {
        for (int turn = 1; turn < board.size; turn++) {
            int sender = (board.me + turn) % board.size;
            if (board.note(sender, Board.SOURCE) == Heap.NOWHERE) {
                long stage = board.stage(sender, round) + (blockEach ? board.me * piece : 0);
                long offset = receiveOffsets[sender] + round * piece;
                copyPiece(board.memory, stage, destination, offset, receiveSizes[sender], round);
            }
        }
    }

    private void copyPiece(
            MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long block, long round) {
        long size = Math.min(piece, block - round * piece);
        if (size > 0) {
            MemorySegment.copy(from, fromOffset, to, toOffset, size);
        }
    }
}
