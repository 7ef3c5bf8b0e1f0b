package org.jmca.testkit.contract;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jmca.component.Component;
import org.jmca.component.SetupException;
import org.jmca.shmem.Op;
import org.jmca.spi.pmi.Launcher;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/**
 * The contract of a pmi component. A launched process can join its job only once, so the suite is one test with one
 * job, and can run as each PE of a real launcher. That {@code abort} ends the job is not tested here.
 */
public abstract class LauncherContract {
    private static final String ALPHABET = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
    private static final int MAX_KEY = 40;
    private static final int ROUNDS = 3;
    private static final int KEYS_PER_ROUND = 4;

    /** For subclasses. */
    protected LauncherContract() {}

    /** Makes a new instance of the component under test. */
    protected abstract Component<Launcher> component();

    /**
     * Gets the launcher ready, and returns the environment of each PE that is to run in this JVM. By default that is
     * one PE with this process's environment: start the suite under the launcher, on one machine.
     */
    protected List<Map<String, String>> environments() throws Exception {
        return List.of(System.getenv());
    }

    /**
     * PEs are numbered from 0, once each. Keys and values of every allowed length and character come back after each of
     * several fences, which wait for all, to any threads, interrupted ones too. A whole stack then starts and ends.
     */
    @Test
    public void carriesAJob() throws Exception {
        List<Map<String, String>> environments = environments();
        Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
        AtomicInteger exercised = new AtomicInteger();
        TestJob job = TestJob.of(environments.size())
                .set("pmi", "^testkit")
                .withoutLeakChecks() // A launcher in this JVM has sockets of its own.
                .component(() -> new Favoured<>(component(), launcher -> {
                    exercised.incrementAndGet();
                    return exercise(launcher, failures);
                }));
        for (int i = 0; i < environments.size(); i++) {
            for (Map.Entry<String, String> variable : environments.get(i).entrySet()) {
                job.environment(i, variable.getKey(), variable.getValue());
            }
        }
        var outcome = job.attempt(shmem -> {
            long all = shmem.nPes();
            assertEquals(shmem.world().allReduce(shmem.myPe(), Op.SUM), all * (all - 1) / 2, "the sum of the PEs");
        });
        if (!failures.isEmpty()) {
            throw new AssertionError(failures.element().toString(), failures.element());
        }
        outcome.orThrow();
        assertEquals(exercised.get(), environments.size(), "the PEs on which the component did not decline");
    }

    /** Runs before core uses the launcher. The selector would keep only the text of a failure. */
    private static Launcher exercise(Launcher launcher, Queue<Throwable> failures) {
        try {
            int me = launcher.myPe();
            assertTrue(me >= 0 && me < launcher.nPes(), "PE " + me + " is one of " + launcher.nPes());
            for (int round = 0; round < ROUNDS; round++) {
                if (me == round % launcher.nPes()) {
                    Thread.sleep(50); // A fence that does not wait lets the others miss this PE's keys.
                }
                exchange(launcher, round);
            }
            return launcher;
        } catch (InterruptedException | ExecutionException | RuntimeException | AssertionError e) {
            failures.add(e);
            throw new SetupException(e.toString());
        }
    }

    private static void exchange(Launcher launcher, int round) throws InterruptedException, ExecutionException {
        int me = launcher.myPe();
        Pe.onThreads(KEYS_PER_ROUND, i -> launcher.put(key(me, round, i), value(me, round, i)));
        Thread.currentThread().interrupt();
        launcher.fence();
        assertTrue(Thread.interrupted(), "a fence keeps the interrupt flag");
        Pe.onThreads(KEYS_PER_ROUND, i -> {
            for (int pe = 0; pe < launcher.nPes(); pe++) {
                for (int past = 0; past <= round; past++) {
                    assertEquals(launcher.get(pe, key(pe, past, i)), value(pe, past, i), "a value of PE " + pe);
                }
            }
        });
    }

    /** Long keys differ only at their ends, where a launcher might cut them. */
    private static String key(int pe, int round, int i) {
        String end = "C" + pe + "-" + round + "_" + i;
        return i % 2 == 0 ? end : "k".repeat(MAX_KEY - end.length()) + end;
    }

    private static String value(int pe, int round, int i) {
        return IntStream.range(0, new int[] {1, ALPHABET.length(), 257, Launcher.MAX_VALUE}[i])
                .mapToObj(at -> String.valueOf(ALPHABET.charAt((at + 7 * pe + round) % ALPHABET.length())))
                .collect(Collectors.joining());
    }
}
