package org.jmca.cli.cluster;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Shmem;

/** What {@link ClusterIT} runs on each PE. The first argument chooses. */
public final class ClusterProgram {
    private static final int SIGNALS = 32;
    private static final int SIGACTION_SIZE = 256;

    private ClusterProgram() {}

    public static void main(String[] args) throws Throwable {
        switch (args[0]) {
            case "exit" -> Shmem.run(shmem -> exit(shmem, Integer.parseInt(args[1])));
            case "throw" -> Shmem.run(ClusterProgram::throwOnOnePe);
            case "pinned" -> Shmem.run(ClusterProgram::pinned);
            case "wait" -> Shmem.run(ClusterProgram::waitForEver);
            case "embed" -> embed();
            default -> Shmem.run(shmem -> System.out.println("a job of " + shmem.nPes()));
        }
    }

    /** The last PE exits while the first is in a barrier and any others are outside the library. */
    private static void exit(Shmem shmem, int status) throws InterruptedException {
        shmem.barrier();
        if (shmem.myPe() == shmem.nPes() - 1) {
            System.out.println("exiting");
            shmem.exit(status);
        } else if (shmem.myPe() > 0) {
            Thread.sleep(Duration.ofMinutes(10));
        }
        shmem.barrier();
        System.out.println("went on");
    }

    private static void throwOnOnePe(Shmem shmem) {
        if (shmem.myPe() == 1) {
            throw new IllegalStateException("on purpose");
        }
        shmem.barrier();
        System.out.println("went on");
    }

    /** PE 1 spins on its one core without calling the library, until PE 0's atomics have all arrived. */
    private static void pinned(Shmem shmem) {
        LongArray counter = shmem.allocateLongs(1);
        MemorySegment memory = counter.segment();
        for (int i = 0; shmem.myPe() == 0 && i < 100; i++) {
            counter.on(1).getAndAdd(0, 1);
        }
        while (shmem.myPe() == 1 && (long) JAVA_LONG.varHandle().getVolatile(memory, 0L) < 100) {
            Thread.onSpinWait();
        }
        System.out.println("done on " + Runtime.getRuntime().availableProcessors() + " core");
    }

    private static void waitForEver(Shmem shmem) {
        LongArray never = shmem.allocateLongs(1);
        System.out.println("waiting as " + ProcessHandle.current().pid());
        never.await(0, value -> value != 0);
    }

    private static void embed() throws Throwable {
        List<Long> before = signalHandlers();
        try (Shmem shmem = Shmem.init()) {
            shmem.barrier();
            System.out.println("handlers kept while open: " + signalHandlers().equals(before));
        }
        System.out.println("handlers kept after close: " + signalHandlers().equals(before));
        try {
            Shmem.init().close();
        } catch (RuntimeException e) {
            System.out.println("second init: " + e.getMessage());
        }
    }

    /** The handler is the first member of {@code struct sigaction}. */
    private static List<Long> signalHandlers() throws Throwable {
        Linker linker = Linker.nativeLinker();
        MethodHandle sigaction = linker.downcallHandle(
                linker.defaultLookup().findOrThrow("sigaction"),
                FunctionDescriptor.of(JAVA_INT, JAVA_INT, ValueLayout.ADDRESS, ValueLayout.ADDRESS));
        MemorySegment action = Arena.ofAuto().allocate(SIGACTION_SIZE, Long.BYTES);
        List<Long> handlers = new ArrayList<>();
        for (int signal = 1; signal < SIGNALS; signal++) {
            if ((int) sigaction.invokeExact(signal, MemorySegment.NULL, action) != 0) {
                throw new IllegalStateException("cannot read the handler of signal " + signal);
            }
            handlers.add(action.get(JAVA_LONG, 0));
        }
        return handlers;
    }
}
