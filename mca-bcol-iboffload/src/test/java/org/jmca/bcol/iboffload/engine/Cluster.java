package org.jmca.bcol.iboffload.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jmca.bcol.iboffload.config.Settings;
import org.jmca.bcol.iboffload.flow.Queue;
import org.jmca.fixtures.FakeJob;
import org.jmca.fixtures.FakePe;
import org.jmca.fixtures.Packet;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Step;

/**
 * Engines in one thread. A seed decides what happens next: a message arrives, a transport is full, a member starts or
 * advances a step. A deadlock is a failure at once, and not a hang.
 */
final class Cluster {
    final FakeJob job;
    final List<Engine> engines = new ArrayList<>();
    final List<Packet> sent;
    final Random random;

    /** The share of sends that find their transport full. */
    double refusals = 0.25;

    private final String description;
    private final List<Member> members = new ArrayList<>();

    /** One PE's end of a group, which it joins only when it starts its first step. */
    static final class Member {
        private final Deque<Function<Group, Step>> steps = new ArrayDeque<>();
        private final Engine engine;
        private final long id;
        private final List<Integer> team;
        private Group group;
        private Step current;

        Member(Engine engine, long id, List<Integer> team) {
            this.engine = engine;
            this.id = id;
            this.team = team;
        }

        void then(Function<Group, Step> step) {
            steps.add(step);
        }

        Group group() {
            if (group == null) {
                group = engine.join(id, team);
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
        job = FakeJob.onSeparateHosts(size);
        job.wire.full = () -> random.nextDouble() < refusals;
        sent = job.wire.sent;
        Settings parsed = settings(settings);
        for (FakePe pe : job.pes()) {
            pe.mayWait = false;
            engines.add(new Engine(parsed, pe.myPe(), pe.network, pe, pe));
        }
    }

    /** Reads settings of the form {@code "credits=1 eager_limit=64"}. */
    static Settings settings(String text) {
        return FakeJob.onOneHost(1).pe(0).setAll("bcol_iboffload", text).declare("bcol_iboffload", Settings::new);
    }

    List<Member> world() {
        return team(1, IntStream.range(0, engines.size()).boxed().toList());
    }

    List<Member> team(long id, List<Integer> team) {
        List<Member> made =
                team.stream().map(pe -> new Member(engines.get(pe), id, team)).toList();
        members.addAll(made);
        return made;
    }

    List<Packet> sent(Queue queue) {
        return sent.stream().filter(message -> Messages.isOn(message, queue)).toList();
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
        while (deliver() || engines.stream().anyMatch(Engine::pending)) {
            engines.forEach(Engine::run);
        }
    }

    /** Ends all engines, none of which may have leaked. */
    void close() {
        engines.forEach(Engine::shutDown);
        assertThat(job.warnings()).as(description).isEmpty();
    }

    private boolean actAtRandom() {
        return switch (random.nextInt(3)) {
            case 0 -> deliver();
            case 1 -> engines.get(random.nextInt(engines.size())).run() > 0;
            default -> members.get(random.nextInt(members.size())).act();
        };
    }

    private boolean actEverywhere() {
        boolean any = deliver();
        for (Member member : members) {
            any |= member.act();
        }
        for (Engine engine : engines) {
            any |= engine.run() > 0 || engine.pending();
        }
        return any || !job.wire.inFlight().isEmpty();
    }

    private boolean deliver() {
        return job.wire.deliverAny(random);
    }

    void deliver(Packet forged) {
        job.wire.deliver(forged);
    }

    @Override
    public String toString() {
        return description;
    }
}
