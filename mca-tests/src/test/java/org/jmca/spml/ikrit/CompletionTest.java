package org.jmca.spml.ikrit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.jmca.component.Component;
import org.jmca.component.Declined;
import org.jmca.component.Framework;
import org.jmca.component.InitContext;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Span;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.spml.Transfers;
import org.jmca.spml.ikrit.rma.Wire;
import org.jmca.support.Tap.Taps;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** What {@code quiet} costs and covers, and what is left of an operation once its call has thrown. */
@Test(timeOut = 60_000)
public class CompletionTest {
    public void aPutAndAnAtomicShareOneMarker() {
        Fabric fabric = Fabric.ideal();
        TestJob.of(2).hosts(2).fabric(fabric).run(shmem -> {
            LongArray cells = shmem.allocateLongs(2);
            if (shmem.myPe() == 0) {
                cells.on(1).get(0);
                long before = fabric.traffic(0).messages();
                cells.on(1).put(0, 1);
                cells.on(1).add(1, 1);
                shmem.quiet();
                assertThat(fabric.traffic(0).messages() - before).isEqualTo(3);
            }
        });
    }

    public void aModuleThatTakesNoOrderingGetsEveryFenceAndQuiet() {
        List<String> calls = new CopyOnWriteArrayList<>();
        TestJob.of(1).componentPerPe(_ -> new Recorder(calls)).run(shmem -> {
            Ordering root = shmem.module(Ordering.class).orElseThrow();
            calls.clear();
            root.quiet();
            shmem.fence();
            shmem.quiet();
            shmem.barrier();
            assertThat(calls).containsExactly("fence", "quiet", "quiet");
        });
    }

    /** A handler holds up PE 0's progress, so that the get is still under way when the job fails. */
    public void noRailFillsAnArrayOnceTheJobHasFailed() {
        long[] destination = {-1, -1};
        CompletableFuture<Void> held = new CompletableFuture<>();
        CompletableFuture<Void> failed = new CompletableFuture<>();
        TestJob job = TestJob.of(2).hosts(2).fabric(Fabric.ideal().rails());
        Taps taps = new Taps(job, IkritComponent::new);
        job.attempt(shmem -> {
            LongArray cells = shmem.allocateLongs(2);
            if (shmem.myPe() == 0) {
                cells.on(1).get(0);
                taps.at(0).rewrite(Wire.RELAY_CREDIT, _ -> {
                    held.complete(null);
                    failed.join();
                    return List.of();
                });
                taps.at(0).channel().post(0, Wire.RELAY_CREDIT, 0, 0, 0, 0);
                held.join();
                cells.on(1).getAsync(0, Span.of(destination));
                shmem.module(Job.class).orElseThrow().fail("the test says so");
                failed.complete(null);
            }
        });
        assertThat(failed).isDone();
        assertThat(destination).containsOnly(-1);
    }

    /** The target stops reading, so the put is cut short with a piece of its source still lent to the socket. */
    public void tcpReadsNoSourceAfterItsPutHasThrown() {
        long[] source = new long[4 << 20];
        CompletableFuture<Void> changed = new CompletableFuture<>();
        Queue<Long> seen = new ConcurrentLinkedQueue<>();
        TestJob job = TestJob.of(2).hosts(2).set("btl", "tcp");
        Taps taps = new Taps(job, IkritComponent::new);
        job.attempt(shmem -> {
            LongArray cells = shmem.allocateLongs(source.length);
            if (shmem.myPe() == 1) {
                assertThatThrownBy(() -> shmem.receive(0)).hasMessageContaining("PE 0");
                seen.add(LongStream.of(cells.toArray())
                        .filter(value -> value != 0)
                        .count());
                return;
            }
            taps.at(1).rewrite(Wire.PUT, packet -> {
                changed.join();
                return List.of(packet);
            });
            Thread putter = Thread.ofPlatform()
                    .start(() -> assertThatThrownBy(() -> cells.on(1).put(0, Span.of(source))));
            while (putter.getState() != Thread.State.TIMED_WAITING) {
                Thread.sleep(1);
            }
            shmem.module(Job.class).orElseThrow().fail("the test says so");
            putter.join();
            Arrays.fill(source, 1);
            changed.complete(null);
        });
        assertThat(seen).containsExactly(0L);
    }

    /** Wraps ikrit as a plugin for SPI 1.0 would, with none of the methods that came later. */
    private record Recorder(List<String> calls) implements Component<Transfers> {
        @Override
        public Framework<Transfers> framework() {
            return Transfers.FRAMEWORK;
        }

        @Override
        public String name() {
            return "recorder";
        }

        @Override
        public int defaultPriority() {
            return 50;
        }

        @Override
        public Transfers init(InitContext<Transfers> context) throws Declined {
            Transfers real = context.wrap("ikrit");
            InvocationHandler handler = (self, method, arguments) -> {
                if (method.isDefault()) {
                    return InvocationHandler.invokeDefault(self, method, arguments);
                }
                calls.add(method.getName());
                return method.invoke(real, arguments);
            };
            return (Transfers)
                    Proxy.newProxyInstance(Transfers.class.getClassLoader(), new Class<?>[] {Transfers.class}, handler);
        }
    }
}
