// Every PE draws a ticket from a counter on PE 0, and all add their tickets up.
//
//   mca run -n 4 examples/Hello.java

import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;

void main() {
    long start = System.nanoTime();
    Shmem.run(shmem -> {
        LongArray tickets = shmem.allocateLongs(1);
        long mine = tickets.on(0).getAndAdd(0, 1);
        long sum = shmem.world().allReduce(mine, Op.SUM);
        IO.println("PE " + shmem.myPe() + " drew " + mine + "; all tickets add up to " + sum);

        shmem.barrier();
        if (shmem.myPe() == 0) {
            long millis = (System.nanoTime() - start) / 1_000_000;
            IO.println("Hello: " + shmem.nPes() + " PEs, " + millis + " ms with start-up");
        }
    });
}
