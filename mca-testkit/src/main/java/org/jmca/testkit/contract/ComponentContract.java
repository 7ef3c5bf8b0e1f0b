package org.jmca.testkit.contract;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotSame;
import static org.testng.Assert.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.jmca.component.Component;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.PeerFailedException;
import org.jmca.shmem.Span;
import org.jmca.testkit.Outcome;
import org.jmca.testkit.TestJob;
import org.testng.SkipException;
import org.testng.annotations.Test;

/**
 * What every component of a running stack owes. Each test runs a {@link TestJob} in which the component has the highest
 * priority, so it also fails on a warning, a leak or a hang.
 *
 * @param <M> the framework's module type
 */
public abstract class ComponentContract<M> {
    ComponentContract() {}

    /** Makes a new instance of the component under test. */
    protected abstract Component<M> component();

    /**
     * Describes a job in which the component can serve. Override it to set parameters, hosts, a fabric or a timeout.
     * By default all PEs are on one host.
     */
    protected TestJob job(int nPes) {
        return TestJob.of(nPes);
    }

    /** Users can write its name, and the factory shares no instance between PEs. */
    @Test
    public void hasAUsableName() {
        Component<M> component = component();
        assertTrue(component.name().matches("[a-z0-9]+"), "a name has lower-case letters and digits only");
        assertNotSame(component(), component, "the factory must make a new instance each time");
    }

    /** An application's puts, atomics and collectives work with it, and nothing is left when the job has closed. */
    @Test
    public void servesAnApplication() {
        run(5, pe -> {
            LongArray array = pe.shmem.allocateLongs(4000);
            long[] mine = Pe.longs(pe.me, 3999);
            array.on(pe.next()).put(1, Span.of(mine));
            array.on(0).add(0, 1);
            pe.shmem.barrier();
            assertEquals(array.slice(1, 3999).toArray(), Pe.longs(pe.previous(), 3999), "what was put");
            assertEquals(array.on(0).getAtomic(0), pe.count, "what was added");
            pe.shmem.world().broadcast(Span.of(mine), 3);
            assertEquals(mine, Pe.longs(3, 3999), "what was broadcast");
            assertEquals(pe.shmem.world().allReduce(pe.me, Op.SUM), 10, "the sum");
            array.free();
        });
    }

    /** It lets go of everything, without waiting, when a PE fails while the others are busy. */
    @Test
    public void endsAfterAFailure() {
        RuntimeException planned = new RuntimeException("a planned failure");
        Outcome outcome = attempt(job(3), UnaryOperator.identity(), pe -> {
            LongArray array = pe.shmem.allocateLongs(1000);
            for (int round = 0; pe.me != 1 || round < 3; round++) {
                array.on(pe.next()).put(0, Span.of(new long[1000]));
                pe.shmem.barrier();
            }
            throw planned;
        });
        assertEquals(outcome.failure().orElseThrow(), planned, "the job's failure");
        for (int pe : List.of(0, 2)) {
            assertTrue(outcome.thrownBy(pe).orElseThrow() instanceof PeerFailedException, "PE " + pe + " is told");
        }
        assertFalse(outcome.status() == Outcome.TIMED_OUT, "the job must not hang");
        assertEquals(outcome.leaks(), List.of(), "the leaks");
    }

    /** Has a test reported as skipped, not as passed, if it found its capability not on offer. */
    static void skipUnless(boolean offered, String otherwise) {
        if (!offered) {
            throw new SkipException("not offered: " + otherwise);
        }
    }

    interface Check<M> {
        void run(Pe<M> pe) throws Exception;
    }

    void run(int nPes, Check<M> check) {
        run(nPes, UnaryOperator.identity(), check);
    }

    /** Runs a job in which core gets what {@code disguise} makes of the component's module. */
    void run(int nPes, UnaryOperator<M> disguise, Check<M> check) {
        attempt(job(nPes), disguise, check).orThrow();
    }

    Outcome attempt(TestJob job, UnaryOperator<M> disguise, Check<M> check) {
        Map<Integer, M> modules = new ConcurrentHashMap<>();
        return job.componentPerPe(pe -> new Favoured<>(component(), module -> {
                    modules.put(pe, module);
                    return disguise.apply(module);
                }))
                .attempt(shmem -> {
                    M module = modules.get(shmem.myPe());
                    if (module == null) {
                        throw new AssertionError("the component made no module; override job() so that it can serve");
                    }
                    check.run(new Pe<>(shmem, module));
                });
    }
}
