package org.jmca.cli;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigValueFactory;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jmca.cli.bench.BenchProgram;
import org.jmca.cli.bench.Benchmark;
import org.jmca.cli.os.CommandException;
import org.jmca.cli.program.Program;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code mca bench}. */
@Command(
        name = "bench",
        description = "Measure latency, rate and bandwidth, on two PEs or in a job that it joins as exec does.",
        customSynopsis = "mca bench [OPTIONS] [TEST...]",
        sortOptions = false)
final class BenchCommand implements Callable<Integer> {
    private static final long MAX_BYTES = 1L << 30;
    private static final int MAX_MILLIS = 60_000;

    @Parameters(
            paramLabel = "TEST",
            completionCandidates = TestNames.class,
            description = "Any of ${COMPLETION-CANDIDATES}. All by default.")
    List<String> tests = new ArrayList<>();

    @Option(names = "--csv", description = "Print CSV, and the progress on standard error.")
    boolean csv;

    @Option(names = "--sizes", paramLabel = "LIST", description = "The sizes in bytes. Default: ${DEFAULT-VALUE}.")
    String sizes = "8,64,512,4k,32k,256k,1m";

    @Option(
            names = "--millis",
            paramLabel = "N",
            description = "About how long to measure each figure. Default: ${DEFAULT-VALUE}.")
    int millis = 50;

    @Option(names = "--java-arrays", description = "Keep the local data in Java arrays, not in symmetric ones.")
    boolean javaArrays;

    @Mixin
    JobOptions job = new JobOptions();

    @Mixin
    CommonOptions common = new CommonOptions();

    @Override
    public Integer call() {
        if (millis < 1 || millis > MAX_MILLIS) {
            throw CommandException.usage("--millis must be from 1 to " + MAX_MILLIS + ", not " + millis);
        }
        var program = new BenchProgram(
                tests.isEmpty()
                        ? List.of(Benchmark.values())
                        : tests.stream().map(BenchCommand::test).toList(),
                Stream.of(sizes.split(",", -1)).map(BenchCommand::size).toList(),
                millis,
                javaArrays,
                csv);
        return job.runOrJoin(Program.builtIn(BenchProgram.class, program.arguments()), common.settings());
    }

    private static Benchmark test(String name) {
        return Stream.of(Benchmark.values())
                .filter(test -> test.toString().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> CommandException.usage(
                        "there is no test \"" + name + "\"; choose from " + String.join(", ", new TestNames())));
    }

    private static long size(String text) {
        long bytes;
        try {
            bytes = ConfigValueFactory.fromAnyRef(text).atKey("size").getBytes("size");
        } catch (ConfigException | IllegalArgumentException e) {
            bytes = 0;
        }
        if (bytes <= 0 || bytes > MAX_BYTES || bytes % Long.BYTES != 0) {
            throw CommandException.usage(
                    "--sizes takes multiples of 8 from 8 to 1g, as in 8,4k,1m, not \"" + text + "\"");
        }
        return bytes;
    }

    static final class TestNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Stream.of(Benchmark.values()).map(Benchmark::toString).iterator();
        }
    }
}
