package org.jmca.cli.launch;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jmca.shmem.Shmem;

/** Programs that show how they were started, chosen by the first argument. */
public final class LaunchProgram {
    private LaunchProgram() {}

    public static void main(String[] arguments) {
        switch (arguments[0]) {
            case "size" -> Shmem.run(shmem -> IO.println(arguments[1] + " of " + shmem.nPes()));
            case "start" -> Shmem.run(shmem -> startFromPeZero(shmem, arguments[1]));
            case "start-early" -> {
                shell(arguments[1]);
                Shmem.run(shmem -> IO.println("parent of " + shmem.nPes()));
            }
            case "jvm" -> describeJvm();
            case "churn" -> Shmem.run(LaunchProgram::churn);
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }

    private static void startFromPeZero(Shmem shmem, String script) {
        if (shmem.myPe() == 0) {
            shell(script);
        }
        shmem.barrier();
        IO.println("parent of " + shmem.nPes());
    }

    private static void shell(String script) {
        try {
            new ProcessBuilder(List.of("sh", "-c", script)).inheritIO().start().waitFor();
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void describeJvm() {
        IO.println("heap " + (Runtime.getRuntime().maxMemory() >> 20));
        IO.println("collector "
                + ManagementFactory.getGarbageCollectorMXBeans().getFirst().getName());
        IO.println("tmpdir " + System.getProperty("java.io.tmpdir"));
        IO.println("word " + System.getProperty("word"));
    }

    /** Keeps 16 MiB alive, and makes garbage that lives long enough to fill the old generation. */
    private static void churn(Shmem shmem) {
        shmem.allocateLongs(4 << 20);
        Queue<byte[]> alive = new ArrayDeque<>();
        for (int i = 0; i < 8_000; i++) {
            alive.add(new byte[1 << 16]);
            if (alive.size() > 256) {
                alive.remove();
            }
        }
        shmem.barrier();
        describeJvm();
    }
}
