package org.jmca.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.ShmemException;

/** Small jobs that end well, chosen by the first argument. */
public final class Probe {
    private Probe() {}

    public static void main(String[] arguments) throws IOException {
        switch (arguments[0]) {
            case "sum" ->
                Shmem.run(shmem -> IO.println(shmem.myPe() + ":" + shmem.world().allReduce(shmem.myPe() + 1L, Op.SUM)));
            case "twice" -> twice();
            case "interrupted" -> {
                Thread.currentThread().interrupt();
                Shmem.run(Shmem::barrier);
                IO.println("still interrupted: " + Thread.interrupted());
            }
            case "input" -> IO.println(new String(System.in.readAllBytes(), UTF_8) + "@" + System.getenv("JMCA_PE"));
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }

    private static void twice() {
        Shmem.run(Shmem::barrier);
        try {
            Shmem.init().close();
            IO.println("a second init succeeded");
        } catch (ShmemException e) {
            IO.println(e.getMessage());
        }
    }
}
