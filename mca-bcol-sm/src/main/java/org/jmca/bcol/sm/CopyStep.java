package org.jmca.bcol.sm;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jmca.spi.bcol.Copies;
import org.jmca.spi.job.Heap;

/**
 * Broadcast, gather, scatter, allGather and allToAll. Each receiver copies its blocks straight out of the senders'
 * symmetric memory. Any other source passes through its owner's stages, one being filled while the other is read. The
 * root of a large broadcast has nothing to receive, so it writes the end of each receiver's block itself.
 */
final class CopyStep extends DataStep {
    private static final int NOBODY = -1;

    /** A shorter block is copied so soon that the root's help gains nothing. */
    private static final long SHORTEST_SHARED = 16 << 10;

    /** A sender that receives nothing cuts its data into this many pieces, so that receivers begin while it copies. */
    private static final long PIPELINE = 4;

    private static final long SHORTEST_PIECE = 8 << 10;

    /** How many bytes go to each member, if they get different blocks, which lie packed in the source. */
    final long[] sendSizes;

    /** How many bytes come from each member. They lie packed in the destination. */
    final long[] receiveSizes;

    private final long[] sendOffsets;
    private final long[] receiveOffsets;

    /** The size of the pieces in which each member stages a block, or 0 if it stages nothing. */
    private final long[] pieces;

    private boolean blockEach;
    private int helper = NOBODY;
    private long rounds;

    /** Whether every member knows that all sources fit one piece, so that nobody writes or reads notes. */
    private boolean withoutNotes;

    CopyStep(Board board, EnvelopeStep envelopes) {
        super(board, envelopes);
        this.sendSizes = new long[board.size];
        this.receiveSizes = new long[board.size];
        this.sendOffsets = new long[board.size];
        this.receiveOffsets = new long[board.size];
        this.pieces = new long[board.size];
    }

    /** Sets up a step in which nothing moves, for the caller to fill in the sizes. */
    void prepare(MemorySegment to, MemorySegment from, boolean blockForEachReceiver) {
        restart(to, from);
        blockEach = blockForEachReceiver;
        helper = NOBODY;
        withoutNotes = false;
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
        noBlockExceeds(data.byteSize());
    }

    /** Gives a bound that all members know. If it is small they need no notes, and each reader saves a cache miss. */
    void noBlockExceeds(long bytes) {
        long piece = Board.roundUp(bytes, LINE);
        long staged = blockEach ? piece * (board.size - 1) : piece;
        withoutNotes = staged <= Math.min(ALWAYS_STAGED, board.stageSize);
        if (withoutNotes) {
            Arrays.fill(pieces, piece);
            rounds = 1;
        }
    }

    @Override
    void announce() {
        long longest = layOutBlocks();
        if (!withoutNotes) {
            writeNotes(longest);
        }
        fillStage(0);
    }

    private void writeNotes(long longest) {
        long location = locateSource();
        long piece = location == Heap.NOWHERE ? pieceFor(longest) : 0;
        pieces[board.me] = piece;
        board.setNote(Board.SOURCE, location);
        board.setNote(Board.DESTINATION, helper == NOBODY ? Heap.NOWHERE : board.module.locate(destination));
        board.setNote(Board.PIECE, piece);
        board.setNote(Board.ROUNDS, piece == 0 ? 0 : Math.ceilDiv(longest, piece));
        for (int member = 0; location != Heap.NOWHERE && member < board.size; member++) {
            board.setNote(Board.BLOCK_OFFSETS + member, sendOffsets[member]);
        }
    }

    @Override
    boolean run(long round) {
        // A member whose memory others read in place must hear that they have finished, which takes one more meeting.
        boolean readInPlace = round == 0 && !withoutNotes && readNotes();
        if (readInPlace) {
            copyInPlace();
        }
        emptyStages(round);
        copyOwnBlock(round);
        fillStage(round + 1);
        return readInPlace || round + 1 < rounds;
    }

    /** Works out the offsets of the blocks, and returns the size of the longest one that goes to another member. */
    private long layOutBlocks() {
        long longest = blockEach ? 0 : source.byteSize();
        long sent = 0;
        long received = 0;
        for (int member = 0; member < board.size; member++) {
            longest = Math.max(longest, member == board.me ? 0 : sendSizes[member]);
            sendOffsets[member] = sent;
            sent += sendSizes[member];
            receiveOffsets[member] = received;
            received += receiveSizes[member];
        }
        return longest;
    }

    private long pieceFor(long longest) {
        long room = blockEach ? board.stageSize / (board.size - 1) / LINE * LINE : board.stageSize;
        long wanted = destination.byteSize() > 0 ? longest : Math.max(longest / PIPELINE, SHORTEST_PIECE);
        return Math.min(room, Board.roundUp(Math.min(wanted, longest), LINE));
    }

    /** Returns whether any member's source is read in place. */
    private boolean readNotes() {
        boolean any = false;
        rounds = 0;
        for (int member = 0; member < board.size; member++) {
            any |= board.note(member, Board.SOURCE) != Heap.NOWHERE;
            pieces[member] = board.note(member, Board.PIECE);
            rounds = Math.max(rounds, board.note(member, Board.ROUNDS));
        }
        return any;
    }

    /** Members start at different senders, so that they do not all read one at once. */
    private void copyInPlace() {
        for (int turn = 1; turn < board.size; turn++) {
            int other = after(board.me, turn);
            long location = board.note(other, Board.SOURCE);
            if (helper == board.me) {
                writeEnd(other);
            } else if (receiveSizes[other] > 0 && location != Heap.NOWHERE) {
                long offset = Heap.offsetOf(location) + board.note(other, Board.BLOCK_OFFSETS + board.me);
                long part = receiversPart(board.me, receiveSizes[other]);
                Copies.copy(board.segmentAt(other, location), offset, destination, receiveOffsets[other], part);
            }
        }
    }

    private void writeEnd(int receiver) {
        long size = source.byteSize();
        long start = receiversPart(receiver, size);
        if (start < size) {
            long location = board.note(receiver, Board.DESTINATION);
            MemorySegment theirs = board.segmentAt(receiver, location);
            Copies.copy(source, start, theirs, Heap.offsetOf(location) + start, size - start);
        }
    }

    /** How much of its block a member copies itself. With help, all members copy the same amount. */
    private long receiversPart(int member, long size) {
        boolean helped = helper != NOBODY && board.note(member, Board.DESTINATION) != Heap.NOWHERE;
        return helped ? (size - size / board.size) / LINE * LINE : size;
    }

    /** With a block for each receiver, the stage holds their pieces in ring order from the sender on. */
    private void fillStage(long round) {
        long piece = pieces[board.me];
        long stage = board.outbox(Board.SOURCE);
        long done = round * piece;
        if (!blockEach) {
            Copies.copy(source, done, board.memory, stage, Math.min(piece, source.byteSize() - done));
            return;
        }
        for (int turn = 1; turn < board.size; turn++, stage += piece) {
            int receiver = after(board.me, turn);
            Copies.copy(
                    source,
                    sendOffsets[receiver] + done,
                    board.memory,
                    stage,
                    Math.min(piece, sendSizes[receiver] - done));
        }
    }

    private void emptyStages(long round) {
        for (int turn = 1; turn < board.size; turn++) {
            int sender = after(board.me, turn);
            long piece = pieces[sender];
            long stage = board.inbox(sender, Board.SOURCE) + (blockEach ? (board.size - turn - 1) * piece : 0);
            long done = round * piece;
            Copies.copy(
                    board.memory,
                    stage,
                    destination,
                    receiveOffsets[sender] + done,
                    Math.min(piece, receiveSizes[sender] - done));
        }
    }

    /** It goes a piece in each round, so that the piece that has just been staged is still in the cache. */
    private void copyOwnBlock(long round) {
        long size = receiveSizes[board.me];
        long piece = rounds <= 1 ? size : Board.roundUp(Math.ceilDiv(size, rounds), LINE);
        long done = round * piece;
        Copies.copy(
                source,
                sendOffsets[board.me] + done,
                destination,
                receiveOffsets[board.me] + done,
                Math.min(piece, size - done));
    }

    private int after(int member, int places) {
        return member + places < board.size ? member + places : member + places - board.size;
    }
}
