package org.jmca.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntFunction;
import org.jmca.component.Component;
import org.jmca.component.Context;
import org.jmca.component.Declined;
import org.jmca.component.Framework;
import org.jmca.component.InitContext;
import org.jmca.component.SetupException;
import org.jmca.shmem.PeerFailedException;
import org.jmca.shmem.Shmem;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Card;
import org.jmca.spi.job.Job;
import org.jmca.support.Wrapper;
import org.jmca.testkit.Outcome;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** The ring's links of a transport that asks to connect them through the launcher. */
@Test(timeOut = 120_000)
public class IntroductionsTest {
    private static final String SENT = "sent";

    public void neighboursAreIntroducedBeforeAnythingIsSent() {
        assertThat(introductions(1)).isEmpty();
        assertThat(introductions(2)).containsExactlyInAnyOrder("0 to 1", "1 to 0");
        assertThat(introductions(4))
                .containsExactlyInAnyOrder(
                        "0 to 1", "1 to 0", "1 to 2", "2 to 1", "2 to 3", "3 to 2", "3 to 0", "0 to 3");
    }

    public void nobodyWaitsForAPeThatCannotStart() {
        Queue<Integer> blamed = new ConcurrentLinkedQueue<>();
        Outcome outcome = job(4, new ConcurrentLinkedQueue<>(), pe -> {
                    if (pe == 1) {
                        throw new SetupException("no queue pair");
                    }
                    return "" + pe;
                })
                .attemptMain(_ -> {
                    try {
                        Shmem.init().close();
                    } catch (PeerFailedException e) {
                        blamed.add(e.pe());
                    }
                });
        assertThat(outcome.thrownBy(1).orElseThrow()).hasMessage("no queue pair");
        assertThat(blamed).containsExactly(1, 1, 1);
    }

    private static List<String> introductions(int nPes) {
        Queue<String> events = new ConcurrentLinkedQueue<>();
        job(nPes, events, pe -> "" + pe).run(Shmem::barrier);
        return new ArrayList<>(events)
                .stream().takeWhile(event -> !event.equals(SENT)).toList();
    }

    private static TestJob job(int nPes, Queue<String> events, IntFunction<String> introduction) {
        return TestJob.of(nPes).hosts(nPes).component(() -> new Introducing(events, introduction));
    }

    /** TCP, with introductions that PE 0 is slow to act on. */
    private record Introducing(Queue<String> events, IntFunction<String> introduction) implements Component<Transport> {
        @Override
        public Framework<Transport> framework() {
            return Transport.FRAMEWORK;
        }

        @Override
        public String name() {
            return "introducing";
        }

        @Override
        public int defaultPriority() {
            return 1000;
        }

        @Override
        public void open(Context context) {
            context.get(Card.class).setTrait(Network.INTRODUCTIONS, "true");
        }

        @Override
        public Transport init(InitContext<Transport> context) throws Declined {
            int me = context.get(Job.class).myPe();
            Transport tcp = context.wrap("tcp");
            tcp = replace(tcp, "introduction", (_, _) -> introduction.apply(me));
            tcp = replace(tcp, "introduce", (arguments, _) -> {
                Thread.sleep(Duration.ofMillis(me == 0 ? 100 : 0));
                return events.add(arguments[0] + " to " + me);
            });
            return replace(tcp, "trySend", (_, real) -> {
                events.add(SENT);
                return real.call();
            });
        }

        private static Transport replace(Transport transport, String method, Wrapper.Flaw flaw) {
            return Wrapper.flawed(Transport.FRAMEWORK, "tcp", method, flaw)
                    .change()
                    .apply(transport);
        }
    }
}
