package org.jmca.shmem;

import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.message.Communicator;
import org.jmca.core.message.MessageCall;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.job.LocalBuffer;
import org.jmca.spi.job.Progress;
import org.jmca.spi.pml.Messages;

/** A team's messages: it checks the arguments, and turns ranks into PEs and back. */
final class TeamMessages {
    private final Team team;
    private final JobState job;
    private final Communicator communicator;
    private final Function<MessageCall, Status> status = this::statusOf;

    TeamMessages(Team team, JobState job, Communicator communicator) {
        this.team = team;
        this.job = job;
        this.communicator = communicator;
    }

    void send(int rank, int tag, Span<?> source) {
        checkSendTag(tag);
        LocalBuffer memory = source.lendBuffer(job);
        if (isSomeone(rank)) {
            communicator.send(team.toPe(rank), tag, source.type, memory);
        }
    }

    Status receive(int rank, int tag, Span<?> destination) {
        int wanted = receiveTag(tag);
        LocalBuffer memory = destination.lendBufferToFill(job);
        return isSomeone(rank)
                ? communicator.receive(sourcePe(rank), wanted, destination.type, memory, status)
                : nothing(tag);
    }

    <A> Received<A> receive(int rank, int tag, Class<A> arrayType) {
        int wanted = receiveTag(tag);
        ElementType type = typeOf(arrayType);
        if (!isSomeone(rank)) {
            return new Received<>(
                    rank, tag, arrayType.cast(type.newArray(0).heapBase().orElseThrow()));
        }
        return Objects.requireNonNull(communicator.receiveNew(
                sourcePe(rank),
                wanted,
                type,
                Progress.FOREVER,
                call -> new Received<>(rankOf(call), call.tag(), arrayType.cast(call.array()))));
    }

    CompletableFuture<Void> sendAsync(int rank, int tag, Span<?> source) {
        checkSendTag(tag);
        LocalBuffer memory = source.shareBuffer();
        return isSomeone(rank)
                ? communicator.sendAsync(team.toPe(rank), tag, source.type, memory)
                : CompletableFuture.completedFuture(null);
    }

    CompletableFuture<Status> receiveAsync(int rank, int tag, Span<?> destination) {
        int wanted = receiveTag(tag);
        LocalBuffer memory = destination.shareBufferToFill();
        return isSomeone(rank)
                ? communicator.receiveAsync(sourcePe(rank), wanted, destination.type, memory, status)
                : CompletableFuture.completedFuture(nothing(tag));
    }

    Status sendReceive(int to, Span<?> source, int from, Span<?> destination, int tag) {
        checkSendTag(tag);
        int target = to == Team.NONE ? to : team.toPe(to);
        int origin = from == Team.NONE ? from : sourcePe(from);
        LocalBuffer outgoing = source.lendBuffer(job);
        LocalBuffer incoming = destination.lendBufferToFill(job);
        if (to == Team.NONE || from == Team.NONE) {
            send(to, tag, source);
            return receive(from, tag, destination);
        }
        source.checkType(destination.type);
        if (destination.buffer().overlaps(source.buffer())) {
            throw new IllegalArgumentException("the source and the destination of sendReceive overlap; use two spans");
        }
        return communicator.sendReceive(target, outgoing, origin, incoming, tag, source.type, status);
    }

    Optional<Status> probe(int rank, int tag, long timeoutNanos) {
        int wanted = receiveTag(tag);
        return Optional.ofNullable(
                isSomeone(rank) ? communicator.probe(sourcePe(rank), wanted, timeoutNanos, status) : nothing(tag));
    }

    void close() {
        communicator.close();
    }

    /** A call that involves nobody still refuses a closed team. */
    private boolean isSomeone(int rank) {
        if (rank == Team.NONE) {
            communicator.checkOpen();
        }
        return rank != Team.NONE;
    }

    private int sourcePe(int rank) {
        return rank == Team.ANY ? Messages.ANY : team.toPe(rank);
    }

    private Status statusOf(MessageCall call) {
        return new Status(rankOf(call), call.tag(), call.count());
    }

    private int rankOf(MessageCall call) {
        return communicator.rankOf(call.source());
    }

    private static ElementType typeOf(Class<?> arrayType) {
        for (ElementType type : ElementType.values()) {
            if (arrayType.getSimpleName().equals(type.name().toLowerCase(Locale.ROOT) + "[]")) {
                return type;
            }
        }
        throw new IllegalArgumentException(
                "a message is an array of bytes, shorts, ints, longs, floats or doubles, such as"
                        + " double[].class, and never a " + arrayType.getSimpleName()
                        + "; Team.objects sends other types");
    }

    private static Status nothing(int tag) {
        return new Status(Team.NONE, tag, 0);
    }

    private static int receiveTag(int tag) {
        if (tag < 0 && tag != Team.ANY) {
            throw new IllegalArgumentException("a receive's tag is 0 or more, or Team.ANY, but this one is " + tag);
        }
        return tag == Team.ANY ? Messages.ANY : tag;
    }

    private static void checkSendTag(int tag) {
        if (tag < 0) {
            throw new IllegalArgumentException(
                    "a send's tag is 0 or more, but this one is " + (tag == Team.ANY ? "Team.ANY" : tag));
        }
    }
}
