package org.jmca.messages;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;

/** Five PEs that wait in send for each other in several ways. Each prints what its sends throw, and goes on. */
public final class Cycles {
    static final int BUFFER = 4096;

    private Cycles() {}

    public static void main(String[] args) {
        Shmem.run(shmem -> {
            int[] pairsAndOneAlone = {1, 0, 3, 2, 4};
            for (int round = 0; round < 2; round++) {
                untagged(shmem, "pairs " + round, pairsAndOneAlone);
            }
            untagged(shmem, "cycle", new int[] {2, 3, 4, 2, 1});
            tagged(shmem.world(), "tagged");
            afterOtherThreads(shmem.world());
            lateCallback(shmem.world());
            lateReceiver(shmem.world());
        });
    }

    private static void untagged(Shmem shmem, String name, int[] targets) {
        int target = targets[shmem.myPe()];
        shmem.send(target, new byte[BUFFER]);
        boolean sent = attempt(name, shmem.myPe(), () -> shmem.send(target, new byte[1]));
        for (int pe = targets.length - 1; pe >= 0; pe--) {
            if (targets[pe] == shmem.myPe() && shmem.receive(pe).payload().length != BUFFER) {
                throw new AssertionError("the first message was lost");
            }
        }
        long[] allSent = new long[shmem.nPes()];
        shmem.world().allGather(Span.of(allSent), Span.of(new long[] {sent ? 1 : 0}));
        for (int pe = 0; pe < targets.length; pe++) {
            if (targets[pe] == shmem.myPe() && allSent[pe] == 1) {
                shmem.receive(pe);
            }
        }
        shmem.barrier();
        if (shmem.receiveAny(Duration.ZERO).isPresent()) {
            throw new AssertionError("a refused message was sent");
        }
        shmem.barrier();
    }

    private static void tagged(Team world, String name) {
        if (world.rank() < 2) {
            attempt(name, world.rank(), () -> world.send(1 - world.rank(), 0, Span.of(new byte[BUFFER + 1])));
        }
        world.sync();
    }

    /** The async call leaves an idle thread of JMCA's behind, and the application's thread outlasts the note. */
    private static void afterOtherThreads(Team world) {
        var received = world.receiveAsync(world.rank(), 2, Span.of(new byte[1]));
        world.send(world.rank(), 2, Span.of(new byte[1]));
        received.join();
        if (world.rank() == 1) {
            new Thread(Cycles::outlastTheNote).start();
        }
        tagged(world, "after threads");
    }

    private static void lateCallback(Team world) {
        if (world.rank() == 1) {
            var _ = world.receiveAsync(0, 3, Span.of(new byte[1])).thenRun(() -> receiveLate(world));
        }
        world.sync();
        if (world.rank() == 0) {
            world.send(1, 3, Span.of(new byte[1]));
        }
        sendBeforeLateReceive(world);
        world.sync();
    }

    /** It comes last, since the JVM keeps threads of its own once there has been a virtual one. */
    private static void lateReceiver(Team world) {
        if (world.rank() == 1) {
            Thread.startVirtualThread(() -> receiveLate(world));
        }
        sendBeforeLateReceive(world);
    }

    private static void outlastTheNote() {
        LockSupport.parkNanos(Duration.ofMillis(400).toNanos());
    }

    private static void receiveLate(Team world) {
        outlastTheNote();
        world.receive(0, 0, byte[].class);
    }

    private static void sendBeforeLateReceive(Team world) {
        if (world.rank() < 2) {
            attempt("late", world.rank(), () -> {
                world.send(1 - world.rank(), 0, Span.of(new byte[BUFFER + 1]));
                if (world.rank() == 0) {
                    world.receive(1, 0, byte[].class);
                }
            });
        }
    }

    private static boolean attempt(String name, int pe, Runnable send) {
        try {
            send.run();
            return true;
        } catch (ShmemException e) {
            System.out.println(name + ", PE " + pe + ": " + e.getMessage());
            return false;
        }
    }
}
