package org.jmca.softroce;

import static org.jmca.softroce.Guest.require;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jmca.cli.Effort;
import org.jmca.contracts.Bundled;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Span;
import org.jmca.spi.btl.Network;
import org.jmca.stack.Composition;
import org.jmca.testkit.Outcome;
import org.jmca.testkit.TestJob;
import org.jmca.testkit.semantics.Semantics;

/**
 * Runs in the guest, without the capability to lock any amount of memory: {@code GuestJobs [CHECK...]}. A JVM takes
 * long to warm up there, so all these jobs share one. Their PEs are threads, each with its own stack and its own
 * contexts of the real devices.
 */
public final class GuestJobs {
    static final String PASSED = "passed: ";

    private static final Duration PATIENCE = Duration.ofMinutes(3);
    /** Any two choices of PE count, atomics and device count meet in one of these. */
    private static final List<Shape> PAIRWISE = List.of(
            new Shape(2, 1, "cpu", 1),
            new Shape(3, 1, "device", 1),
            new Shape(2, 1, "device", 2),
            new Shape(3, 2, "cpu", 2));

    private GuestJobs() {}

    interface Check {
        void run() throws Exception;
    }

    /** A job. With two hosts it has {@code btl=sm,verbs}, and else {@code btl=verbs}. */
    private record Shape(int pes, int hosts, String atomics, int devices) {
        TestJob job() {
            return verbs(pes)
                    .hosts(hosts)
                    .set("btl", hosts == 1 ? "verbs" : "sm,verbs")
                    .set("amo_ucp_mode", atomics)
                    .set("sbgp_ibnet_if_include", devices == 1 ? "rxe0" : "rxe0,rxe1");
        }

        String name() {
            return pes + "pes-" + hosts + "hosts-" + atomics + "-" + devices + "devices";
        }
    }

    static Map<String, Check> checks() {
        Map<String, Check> checks = new LinkedHashMap<>();
        for (Shape shape : shapes()) {
            checks.put("stripes-" + shape.name(), () -> stripes(shape));
            checks.put("semantics-" + shape.name(), () -> semantics(shape.job()));
            checks.put("sort-" + shape.name(), () -> sort(shape.job()));
        }
        checks.put("scarcity", GuestJobs::scarcity);
        checks.put("fallback", GuestJobs::fallback);
        checks.put("memlock-start", GuestJobs::memlockAtStart);
        checks.put("memlock-allocation", GuestJobs::memlockAtAllocation);
        // It goes last because it ends the JVM if it fails.
        checks.put("contract", () -> Bundled.main(new String[] {"btl", "verbs"}));
        return checks;
    }

    private static List<Shape> shapes() {
        return Effort.EXHAUSTIVE ? allShapes() : PAIRWISE;
    }

    private static List<Shape> allShapes() {
        List<Shape> shapes = new ArrayList<>();
        for (String atomics : List.of("cpu", "device")) {
            for (int devices = 1; devices <= 2; devices++) {
                shapes.add(new Shape(2, 1, atomics, devices));
                shapes.add(new Shape(3, 1, atomics, devices));
            }
            shapes.add(new Shape(3, 2, atomics, 2));
        }
        return shapes;
    }

    public static void main(String[] args) {
        checks().forEach((name, check) -> {
            if (args.length == 0 || List.of(args).contains(name)) {
                long start = System.nanoTime();
                try {
                    check.run();
                    System.out.println(PASSED + name + " in " + (System.nanoTime() - start) / 1_000_000 + " ms");
                } catch (Exception | AssertionError e) {
                    System.out.println("FAILED: " + name);
                    e.printStackTrace(System.out);
                }
            }
        });
    }

    static TestJob verbs(int pes) {
        return TestJob.of(pes).set("btl", "verbs").timeout(PATIENCE);
    }

    static void semantics(TestJob job, String... names) {
        String[] arguments = new String[2 + names.length];
        arguments[0] = "1";
        arguments[1] = "1";
        System.arraycopy(names, 0, arguments, 2, names.length);
        job.runMain(Semantics::main, arguments);
    }

    /** The example ends the job with status 1 unless it verifies. */
    static void sort(TestJob job) throws ReflectiveOperationException {
        Class<?> example = Class.forName("IntegerSort");
        var constructor = example.getDeclaredConstructor();
        Method main = example.getDeclaredMethod("main", String[].class);
        constructor.setAccessible(true);
        main.setAccessible(true);
        job.runMain(
                arguments -> {
                    try {
                        main.invoke(constructor.newInstance(), (Object) arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause() instanceof RuntimeException cause ? cause : e;
                    }
                },
                "S");
    }

    /** Large transfers arrive, and the devices' own counters show which of them carried the data. */
    private static void stripes(Shape shape) throws IOException {
        long[] before = {packets("rxe0"), packets("rxe1")};
        shape.job().run(shmem -> {
            int last = shmem.nPes() - 1;
            long[] values = LongStream.range(0, 40_000).toArray();
            LongArray array = shmem.allocateLongs(2L * values.length);
            if (shmem.myPe() == 0) {
                require(transportTo(shmem, last).equals("verbs"), "verbs serves the last PE");
                require(shmem.module(Network.class).orElseThrow().rails(last).size() == shape.devices(), "a rail each");
                Span<long[]> symmetric = array.slice(0, values.length);
                Span<long[]> fetched = Span.of(new long[values.length]);
                array.on(last).put(0, Span.of(values));
                shmem.quiet();
                array.on(last).get(0, symmetric);
                array.on(last).put(values.length, symmetric);
                shmem.quiet();
                array.on(last).get(values.length, fetched);
                require(fetched.segment().mismatch(Span.of(values).segment()) < 0, "the data comes back");
            }
            shmem.barrier();
        });
        long second = packets("rxe1") - before[1];
        require(packets("rxe0") - before[0] > 500, "rxe0 carries data");
        require(shape.devices() == 1 ? second == 0 : second > 500, "rxe1 has sent " + second + " packets");
    }

    private static long packets(String device) throws IOException {
        Path counter = Path.of("/sys/class/infiniband", device, "ports/1/hw_counters/sent_pkts");
        return Long.parseLong(Files.readString(counter).strip());
    }

    private static String transportTo(Shmem shmem, int pe) {
        return shmem.module(Composition.class).orElseThrow().peers().get(pe).transport();
    }

    private static void scarcity() {
        TestJob job = verbs(3).set("btl_verbs_credits", 1)
                .set("btl_verbs_queue_depth", 2)
                .set("btl_verbs_send_buffers", 1)
                .set("btl_verbs_receive_buffers", 2)
                .set("btl_verbs_max_inline", 0)
                .set("btl_verbs_max_payload", "1k")
                .set("btl_verbs_bounce_size", "1k");
        semantics(job, "transfers", "fence", "messages");
    }

    /** Hosts whose only ports are in different subnets use TCP. */
    private static void fallback() {
        List<String> transports = TestJob.of(3)
                .hosts(3)
                .timeout(PATIENCE)
                .set("sbgp_ibnet_if_include", "rxe0")
                .set(2, "sbgp_ibnet_if_include", "rxe1")
                .expectWarning("form no pair")
                .call(shmem -> transportTo(shmem, 0));
        require(transports.equals(List.of("self", "verbs", "tcp")), "the transports to PE 0 are " + transports);
    }

    private static void memlockAtStart() throws Exception {
        withMemlock("65536", () -> {
            Outcome forced = verbs(2).attempt(_ -> {});
            requireMemlockMessage(forced.failure().orElseThrow(), "64 KiB");
            TestJob unforced = TestJob.of(2).hosts(2).timeout(PATIENCE).expectWarning("(memlock) is 64 KiB");
            require(unforced.call(shmem -> transportTo(shmem, 0)).contains("tcp"), "TCP takes over");
        });
    }

    private static void memlockAtAllocation() throws Exception {
        withMemlock(
                Long.toString(32 << 20),
                () -> verbs(2).run(shmem -> {
                    try {
                        shmem.allocateBytes(33 << 20);
                        require(false, "an allocation past the limit throws");
                    } catch (ShmemException e) {
                        requireMemlockMessage(e, "32768 KiB");
                    }
                    LongArray small = shmem.allocateLongs(1);
                    small.on(1 - shmem.myPe()).put(0, 7);
                    shmem.barrier();
                    require(small.get(0) == 7, "the job goes on");
                }));
    }

    private static void requireMemlockMessage(Throwable error, String limit) {
        String message = String.valueOf(error.getMessage());
        System.out.println(message);
        require(
                message.matches(
                        "(?s).*\\(memlock\\) is " + limit + ", and this PE needs at least \\d+ KiB.*ulimit -l.*"),
                "the message names limit, need and remedy");
    }

    private static void withMemlock(String bytes, Check check) throws Exception {
        setMemlock(bytes);
        try {
            check.run();
        } finally {
            setMemlock("unlimited");
        }
    }

    private static void setMemlock(String bytes) throws IOException, InterruptedException {
        String pid = Long.toString(ProcessHandle.current().pid());
        Process prlimit = new ProcessBuilder("prlimit", "--pid", pid, "--memlock=" + bytes + ":")
                .inheritIO()
                .start();
        require(prlimit.waitFor() == 0, "prlimit works");
    }
}
