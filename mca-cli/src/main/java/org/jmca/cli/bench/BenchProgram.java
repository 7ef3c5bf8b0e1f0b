package org.jmca.cli.bench;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jmca.shmem.Shmem;

/**
 * What each PE of {@code mca bench} runs.
 *
 * @param sizes in bytes, each a positive multiple of 8
 * @param javaArrays whether local data is in Java arrays rather than in symmetric ones
 */
public record BenchProgram(List<Benchmark> tests, List<Long> sizes, long phaseMillis, boolean javaArrays, boolean csv) {
    /** Takes what {@link #arguments} gives. */
    public static void main(String[] arguments) {
        var program = new BenchProgram(
                Stream.of(arguments[0].split(",", -1)).map(Benchmark::valueOf).toList(),
                Stream.of(arguments[1].split(",", -1)).map(Long::valueOf).toList(),
                Long.parseLong(arguments[2]),
                Boolean.parseBoolean(arguments[3]),
                Boolean.parseBoolean(arguments[4]));
        Shmem.run(program::run);
    }

    /** This program as the arguments of {@link #main}. */
    public List<String> arguments() {
        return List.of(
                tests.stream().map(Benchmark::name).collect(Collectors.joining(",")),
                sizes.stream().map(String::valueOf).collect(Collectors.joining(",")),
                String.valueOf(phaseMillis),
                String.valueOf(javaArrays),
                String.valueOf(csv));
    }

    private void run(Shmem shmem) {
        PrintStream nowhere = new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8);
        Report report = shmem.myPe() == 0 ? new Report(System.out, System.err, csv) : new Report(nowhere, nowhere, csv);
        Meter meter = new Meter(shmem, TimeUnit.MILLISECONDS.toNanos(phaseMillis));
        report.begin(shmem.nPes(), javaArrays, meter.clockNanos());
        for (int i = 0; i < tests.size(); i++) {
            Benchmark test = tests.get(i);
            report.section(test, i + 1, tests.size());
            for (long bytes : test.sizes(sizes)) {
                report.row(test, bytes, measure(shmem, meter, test, bytes / Long.BYTES));
            }
        }
    }

    private Meter.Figures measure(Shmem shmem, Meter meter, Benchmark test, long count) {
        long length = test.data == Benchmark.Data.BLOCK_PER_PE ? count * shmem.nPes() : count;
        Operands operands = new Operands(shmem, length, javaArrays);
        Meter.Figures figures = meter.measure(test.batch(shmem, operands, count));
        operands.free();
        return figures;
    }
}
