package org.jmca.bcol.iboffload.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jmca.bcol.iboffload.config.Settings;
import org.jmca.bcol.iboffload.flow.Queue;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Step;

/**
 * Engines in one thread. A seed decides what happens next: a message arrives, a transport is full, a member starts or
 * advances a step. A deadlock is a failure at once, and not a hang.
 */
final class Cluster {
    static final int MAX_PAYLOAD = 1024;

    final List<Pe> pes = new ArrayList<>();
    final List<Message> sent = new ArrayList<>();
    final Random random;

    /** The share of sends that find their transport full. */
    double refusals = 0.25;

    private final String description;
    private final List<Message> inFlight = new ArrayList<>();
    private final List<Member> members = new ArrayList<>();

    /** One PE's end of a group, which it joins only when it starts its first step. */
    static final class Member {
        private final Deque<Function<Group, Step>> steps = new ArrayDeque<>();
        private final Pe pe;
        private final long id;
        private final List<Integer> team;
        private Group group;
        private Step current;

        Member(Pe pe, long id, List<Integer> team) {
            this.pe = pe;
            this.id = id;
            this.team = team;
        }

        void then(Function<Group, Step> step) {
            steps.add(step);
        }

        Group group() {
            if (group == null) {
                group = pe.engine.join(id, team);
            }
            return group;
        }

        private boolean act() {
            if (current == null) {
                current = steps.isEmpty() ? null : steps.remove().apply(group());
                return current != null;
            }
            Step.State state = current.advance();
            current = state == Step.State.DONE ? null : current;
            return state != Step.State.WAITING;
        }
    }

    Cluster(int size, String settings, long seed) {
        description = size + " PEs, seed " + seed + ", " + settings;
        random = new Random(seed);
        Settings parsed = Pe.settings(settings);
        for (int pe = 0; pe < size; pe++) {
            pes.add(new Pe(this, pe, parsed));
        }
    }

    static MemorySegment copyOf(MemorySegment memory) {
        long[] words = new long[(int) Math.ceilDiv(memory.byteSize(), Long.BYTES)];
        return MemorySegment.ofArray(words).asSlice(0, memory.byteSize()).copyFrom(memory);
    }

    List<Member> world() {
        return team(1, IntStream.range(0, pes.size()).boxed().toList());
    }

    List<Member> team(long id, List<Integer> team) {
        List<Member> made =
                team.stream().map(pe -> new Member(pes.get(pe), id, team)).toList();
        members.addAll(made);
        return made;
    }

    boolean refuses() {
        return random.nextDouble() < refusals;
    }

    void accept(Message message) {
        assertThat(message.length()).isLessThanOrEqualTo(MAX_PAYLOAD);
        inFlight.add(message);
        sent.add(message);
    }

    List<Message> sent(Queue queue) {
        return sent.stream().filter(message -> message.isOn(queue)).toList();
    }

    /** Runs all steps to their end. */
    void run() {
        settle();
        assertThat(members)
                .as("deadlock with %s", description)
                .allMatch(member -> member.current == null && member.steps.isEmpty());
    }

    /** Runs until nothing more can happen. */
    void settle() {
        do {
            for (int idle = 0; idle < 8; ) {
                idle = actAtRandom() ? 0 : idle + 1;
            }
        } while (actEverywhere());
    }

    /** Runs the progress engines alone, with no call on any step. */
    void progress() {
        while (deliver() || pes.stream().anyMatch(pe -> pe.engine.pending())) {
            pes.forEach(pe -> pe.engine.run());
        }
    }

    /** Ends all engines, none of which may have leaked. */
    void close() {
        for (Pe pe : pes) {
            pe.engine.shutDown();
            assertThat(pe.warnings).as(description).isEmpty();
        }
    }

    private boolean actAtRandom() {
        return switch (random.nextInt(3)) {
            case 0 -> deliver();
            case 1 -> pes.get(random.nextInt(pes.size())).engine.run() > 0;
            default -> members.get(random.nextInt(members.size())).act();
        };
    }

    private boolean actEverywhere() {
        boolean any = deliver();
        for (Member member : members) {
            any |= member.act();
        }
        for (Pe pe : pes) {
            any |= pe.engine.run() > 0 || pe.engine.pending();
        }
        return any || !inFlight.isEmpty();
    }

    /** Delivers the oldest message of some pair of PEs. */
    private boolean deliver() {
        if (inFlight.isEmpty()) {
            return false;
        }
        Message any = inFlight.get(random.nextInt(inFlight.size()));
        int oldest = 0;
        while (inFlight.get(oldest).from() != any.from() || inFlight.get(oldest).to() != any.to()) {
            oldest++;
        }
        deliver(inFlight.remove(oldest));
        return true;
    }

    void deliver(Message m) {
        MemorySegment buffer = copyOf(m.payload());
        if (m.lent() != null) {
            m.lent().complete(0);
        }
        pes.get(m.to())
                .engine
                .receive(m.from(), m.kind(), m.group(), m.step(), m.credits(), m.position(), buffer, 0, m.length());
        buffer.fill((byte) -1);
    }

    @Override
    public String toString() {
        return description;
    }
}
