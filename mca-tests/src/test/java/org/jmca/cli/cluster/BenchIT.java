package org.jmca.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.jmca.cli.Jobs;
import org.jmca.cli.bench.Benchmark;
import org.testng.annotations.Test;

@Test(timeOut = 180_000)
public class BenchIT {
    public void csvHasConsistentFiguresForEveryTestAndSize() {
        Jobs.Result result = Jobs.mca("bench", "--csv", "--sizes", "8,1k", "--millis", "1")
                .run()
                .expect(0);
        List<String> lines = result.out().lines().toList();
        assertThat(lines.getFirst()).isEqualTo("test,bytes,median_ns,p99_ns,operations_per_s,megabytes_per_s");
        List<String[]> rows =
                lines.stream().skip(1).map(line -> line.split(",", -1)).toList();
        assertThat(rows.stream().map(row -> row[0]).distinct())
                .containsExactlyElementsOf(
                        Stream.of(Benchmark.values()).map(String::valueOf).toList());
        assertThat(rows.stream().filter(row -> row[0].equals("alltoall")).map(row -> row[1]))
                .containsExactly("8", "1024");
        for (String[] row : rows) {
            double rate = Double.parseDouble(row[4]);
            assertThat(Long.parseLong(row[2])).isBetween(0L, Long.parseLong(row[3]));
            assertThat(rate).isPositive();
            assertThat(Double.parseDouble(row[5]) - rate * Long.parseLong(row[1]) / 1e6)
                    .isBetween(-0.01, 0.01);
        }
        assertThat(result.err()).contains("in symmetric arrays", "[1/21] put", "[21/21] alltoallv");
    }

    public void theTableShowsTheChosenTests() {
        Jobs.Result result = Jobs.mca("bench fetch-add put send -n 3 --java-arrays --sizes 64 --fake-hosts 2 --millis 1"
                        .split(" ", -1))
                .run()
                .expect(0);
        assertThat(result.out())
                .contains("in Java arrays", "[1/3] fetch-add", "[3/3] send", "median ns")
                .containsPattern("(?m)^ +8( +[0-9,.]+){4}$");
        assertThat(result.err()).isEmpty();
    }

    public void badInputIsNamed() {
        assertThat(Jobs.mca("bench", "putt").run().expect(2).err()).contains("no test \"putt\"", "put, get");
        assertThat(Jobs.mca("bench", "--sizes", "8,12").run().expect(2).err()).contains("multiples of 8", "\"12\"");
    }
}
