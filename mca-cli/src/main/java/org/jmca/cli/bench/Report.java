package org.jmca.cli.bench;

import java.io.PrintStream;
import java.util.Locale;

/** Prints each figure as soon as it is known, as a table or as CSV. With CSV, the rest goes to standard error. */
record Report(PrintStream out, PrintStream errors, boolean csv) {
    void begin(int nPes, boolean javaArrays, long clockNanos) {
        (csv ? errors : out)
                .println(nPes + " PEs, with local data in " + (javaArrays ? "Java" : "symmetric")
                        + " arrays; one-sided tests and messages go from PE 0 to PE " + (nPes - 1)
                        + ". Each latency includes a reading of the clock, about " + clockNanos + " ns.");
        if (csv) {
            out.println("test,bytes,median_ns,p99_ns,operations_per_s,megabytes_per_s");
        }
    }

    void section(Benchmark test, int number, int of) {
        String title = "[" + number + "/" + of + "] " + test + ": " + test.description;
        if (csv) {
            errors.println(title);
        } else {
            out.println();
            out.println(title);
            out.printf("%12s %12s %12s %14s %12s%n", "bytes", "median ns", "99% ns", "operations/s", "MB/s");
        }
    }

    void row(Benchmark test, long bytes, Meter.Figures figures) {
        double megabytes = figures.perSecond() * bytes / 1e6;
        String format = csv ? test + ",%d,%d,%d,%.1f,%.3f%n" : "%,12d %,12d %,12d %,14.0f %,12.1f%n";
        out.printf(
                Locale.ROOT, format, bytes, figures.medianNanos(), figures.p99Nanos(), figures.perSecond(), megabytes);
    }
}
