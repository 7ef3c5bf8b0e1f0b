package org.jmca.joining;

import java.io.File;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;
import org.jmca.fixtures.Ports;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;

/**
 * Runs jobs of two PEs in this JVM, some of which fail, and prints what the process holds before and after. It is meant
 * for a JVM that never collects garbage, so that whatever waits for the GC shows.
 */
public final class ManyJoins {
    private static final int KINDS = 20;

    private ManyJoins() {}

    public static void main(String[] args) throws Exception {
        InetSocketAddress address = Ports.reserve();
        // The JDK keeps some things for good once they are first used.
        for (int job = 0; job < KINDS; job++) {
            run(job, address);
        }
        holdings();
        System.out.println(holdings());
        for (int job = 0; job < Integer.parseInt(args[0]); job++) {
            run(job, address);
        }
        System.out.println(holdings());
    }

    /** Both ways to meet, on both transports, and each with a job that throws. */
    private static void run(int job, InetSocketAddress address) {
        boolean fails = job % KINDS < 4;
        List<Object> outcomes = Embedded.call(
                job % 2 == 0 ? Embedded.at(address, 2) : Embedded.through(2),
                job % 4 < 2 ? Embedded.SHARED_MEMORY : Embedded.TCP,
                shmem -> work(shmem, fails));
        if (!outcomes.stream()
                .allMatch(outcome -> fails ? outcome.toString().contains("on purpose") : outcome.equals(2L))) {
            throw new AssertionError("job " + job + ": " + outcomes);
        }
    }

    private static long work(Shmem shmem, boolean fails) {
        LongArray counter = shmem.allocateLongs(1);
        counter.on(1 - shmem.myPe()).getAndAdd(0, 1);
        long[] values = new long[4096];
        shmem.world().allReduceAsync(Span.of(values), Span.of(values), Op.SUM).join();
        shmem.send(1 - shmem.myPe(), new byte[100]);
        shmem.receive(1 - shmem.myPe());
        if (fails && shmem.myPe() == 1) {
            throw new IllegalStateException("on purpose");
        }
        shmem.barrier();
        return shmem.world().allReduce(counter.get(0), Op.SUM);
    }

    private static Map<String, Object> holdings() throws IOException, InterruptedException, JMException {
        // A thread that has done its last deed may still be ending.
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().matches("jmca.*|Thread-.*")) {
                thread.join(1000);
            }
        }
        Map<String, Object> held = new TreeMap<>();
        held.put(
                "threads",
                Thread.getAllStackTraces().keySet().stream()
                        .map(Thread::getName)
                        .sorted()
                        .toList());
        held.put("descriptors", new File("/proc/self/fd").list().length);
        held.put(
                "shared mappings",
                Files.readAllLines(Path.of("/proc/self/maps")).stream()
                        .filter(line -> line.matches("\\S+ ...s .*"))
                        .count());
        for (BufferPoolMXBean pool : ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class)) {
            held.put(pool.getName() + " buffers", pool.getCount());
        }
        held.put("native memory", nativeMemory());
        return held;
    }

    /** Native memory tracking counts what arenas and direct buffers allocate as "Other". */
    private static String nativeMemory() throws JMException {
        Object summary = ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        "vmNativeMemory",
                        new Object[] {new String[] {"summary", "scale=b"}},
                        new String[] {String[].class.getName()});
        Matcher other = Pattern.compile("Other \\(reserved=(\\d+)").matcher(summary.toString());
        if (!other.find()) {
            throw new AssertionError(summary);
        }
        return other.group(1);
    }
}
