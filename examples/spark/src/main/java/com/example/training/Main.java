package com.example.training;

import java.util.Arrays;
import java.util.Locale;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;

/** Trains one model by allReduce and by treeAggregate, and compares the times and the results. */
public final class Main {
    private static final int ROWS_PER_PARTITION = 10_000;

    private Main() {}

    public static void main(String[] args) {
        if (args.length < 1 || args.length > 3 || !Arrays.stream(args).allMatch(arg -> arg.matches("[1-9]\\d{0,8}"))) {
            System.err.println("usage: training.jar PARTITIONS [ITERATIONS [WEIGHTS]]   (numbers from 1;"
                    + " all partitions must be able to run at once)");
            System.exit(2);
        }
        int partitions = Integer.parseInt(args[0]);
        int iterations = args.length > 1 ? Integer.parseInt(args[1]) : 200;
        int dimension = Math.max(2, args.length > 2 ? Integer.parseInt(args[2]) : 1 << 18);
        try (var spark = new JavaSparkContext(new SparkConf().setAppName("training"))) {
            JavaRDD<Shard> data = Training.generate(spark, partitions, ROWS_PER_PARTITION, dimension);
            Model tree = timed("treeAggregate", () -> Training.withTreeAggregate(spark, data, dimension, iterations));
            Model reduced = timed("allReduce", () -> Training.withAllReduce(data, iterations));
            if (!reduced.matches(tree)) {
                throw new IllegalStateException("the two models differ by more than rounding");
            }
            double accuracy = data.map(shard -> shard.accuracy(reduced.weights())).reduce(Double::sum);
            System.out.printf(
                    Locale.ROOT,
                    "the same model, %.0f%% right; an iteration is %.1f times as fast with allReduce%n",
                    100 * accuracy,
                    tree.medianMillis() / reduced.medianMillis());
        }
    }

    private static Model timed(String name, Supplier<Model> training) {
        long start = System.nanoTime();
        Model model = training.get();
        System.out.printf(
                Locale.ROOT,
                "%-13s %8.2f ms per iteration (median of %d), %6.1f s in all%n",
                name,
                model.medianMillis(),
                model.nanos().length,
                (System.nanoTime() - start) / 1e9);
        return model;
    }
}
