package org.jmca.core.mailbox;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jmca.core.profile.Call;
import org.jmca.core.profile.Profiler;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Network;

/**
 * One mailbox's active messages, addressed by rank. The first word of each is the team's id, and the second is the
 * mailbox's number in that team with the sender's rank.
 */
final class Wire {
    /** A piece of a batch. Its last words are the round, and the batch's length with the piece's place, in words. */
    static final int PIECE = 0;

    /** Its third word is the total of the words that the sender has handled or relayed. */
    static final int CREDIT = 1;

    /**
     * Asks whether something keeps a member from the mailbox. Its third word is its urgency. The next three answer it,
     * and no answer means no.
     */
    static final int PROBE = 2;

    static final int CLOSED = 3;
    static final int THREAD_ENDED = 4;

    /** Its last words are the id of a team, and the number of the collective in which the mailbox's thread waits. */
    static final int IN_COLLECTIVE = 5;

    // A probe's urgency.
    static final int NOT_OVERDUE = 0;
    static final int SEND_OVERDUE = 1;
    static final int FINISH_OVERDUE = 2;

    final long teamId;
    final int number;
    final int myRank;
    final List<Integer> pes;

    private final Channel channel;
    private final Network network;
    private final Profiler profiler;
    private final long sender;

    Wire(Channel channel, Network network, Profiler profiler, long teamId, int number, int myRank, List<Integer> pes) {
        this.channel = channel;
        this.network = network;
        this.profiler = profiler;
        this.teamId = teamId;
        this.number = number;
        this.myRank = myRank;
        this.pes = pes;
        this.sender = pair(number, myRank);
    }

    static int high(long pair) {
        return (int) (pair >>> Integer.SIZE);
    }

    static int low(long pair) {
        return (int) pair;
    }

    /** Sends a batch from that word on, as far as the transport has room. Returns the first word that has not gone. */
    int trySend(int rank, Batch batch, int from) {
        int pe = pes.get(rank);
        int longest = network.endpoint(pe).maxPayload() / Long.BYTES;
        int at = from;
        while (at < batch.length) {
            int words = Math.min(longest, batch.length - at);
            long place = pair(batch.length, at);
            long offset = (long) at * Long.BYTES;
            if (!channel.trySend(
                    pe, PIECE, teamId, sender, batch.round, place, batch.memory, offset, words * Long.BYTES)) {
                break;
            }
            at += words;
        }
        count(rank, at - from);
        return at;
    }

    /** Adds words that have gone to a member, which may be this one, to the profile. */
    void count(int rank, int words) {
        Call call = profiler.current();
        if (call != null && words > 0) {
            call.sends(pes.get(rank), (long) words * Long.BYTES);
        }
    }

    /** It is not posted, since the channel would then copy every batch that follows into its backlog. */
    boolean trySendCredit(int rank, long total) {
        return channel.trySend(pes.get(rank), CREDIT, teamId, sender, total, 0, MemorySegment.NULL, 0, 0);
    }

    /** A probe that finds no room is dropped, since another follows. */
    void probe(int rank, int urgency) {
        var _ = channel.trySend(pes.get(rank), PROBE, teamId, sender, urgency, 0, MemorySegment.NULL, 0, 0);
    }

    private static long pair(int high, int low) {
        return (long) high << Integer.SIZE | low;
    }
}
