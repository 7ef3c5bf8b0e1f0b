package org.jmca.limits;

import java.io.FileInputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Team;

/** Runs into a limit with {@code split}, makes room, and splits again. Each PE prints what it was told. */
public final class TooManyTeams {
    private TooManyTeams() {}

    public static void main(String[] args) {
        Shmem.run(shmem -> {
            Deque<AutoCloseable> open = new ArrayDeque<>();
            try {
                while (true) {
                    Team team = shmem.world().split(0, 0);
                    team.sync();
                    open.push(team);
                    if (args[0].equals("descriptors") && shmem.myPe() == 1) {
                        open.push(new FileInputStream("/dev/null"));
                    }
                }
            } catch (ShmemException refusal) {
                System.out.println(refusal.getMessage());
            }
            for (int i = 0; i < 20; i++) {
                open.pop().close();
            }
            System.out.println("then " + shmem.world().split(0, 0).allReduce(1, Op.SUM));
        });
    }
}
