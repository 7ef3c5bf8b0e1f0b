package org.jmca.limits;

import org.jmca.shmem.Shmem;
import org.jmca.shmem.SymmetricLock;

/** Jobs in which PE 0 waits, in the way that the argument names, for what no PE will ever do. */
public final class Stuck {
    private Stuck() {}

    public static void main(String[] args) {
        Shmem.run(shmem -> {
            SymmetricLock lock = shmem.allocateLock();
            if (shmem.myPe() == 1) {
                lock.lock();
            }
            shmem.barrier();
            if (shmem.myPe() == 0 || args[0].equals("cycle")) {
                waitInVain(shmem, lock, args[0]);
            }
        });
    }

    private static void waitInVain(Shmem shmem, SymmetricLock lock, String way) throws InterruptedException {
        switch (way) {
            case "lock" -> lock.lock();
            case "lockInterruptibly" -> lock.lockInterruptibly();
            case "receive" -> shmem.receive(1);
            case "receiveAny" -> shmem.receiveAny();
            default -> {
                while (true) {
                    shmem.send((shmem.myPe() + 1) % shmem.nPes(), new byte[1 << 20]);
                }
            }
        }
    }
}
