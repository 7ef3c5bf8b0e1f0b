package com.example.tickets;

import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;

public final class Main {
    private Main() {}

    public static void main(String[] args) {
        Shmem.run(shmem -> {
            LongArray tickets = shmem.allocateLongs(1);
            long sum = shmem.world().allReduce(tickets.on(0).getAndAdd(0, 1) + 1, Op.SUM);
            if (shmem.myPe() == 0) {
                System.out.println("sum " + sum);
            }
        });
    }
}
