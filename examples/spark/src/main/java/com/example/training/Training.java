package com.example.training;

import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.broadcast.Broadcast;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** The same gradient descent in two ways. */
public final class Training {
    private Training() {}

    /** One cached shard in each partition. */
    public static JavaRDD<Shard> generate(JavaSparkContext spark, int partitions, int rows, int dimension) {
        JavaRDD<Shard> data = spark.parallelize(IntStream.range(0, partitions).boxed().toList(), partitions)
                .map(partition -> Shard.generate(partition, partitions, rows, dimension))
                .cache();
        data.count();
        return data;
    }

    /** One barrier stage for all iterations. The model stays on the executors until the end. */
    public static Model withAllReduce(JavaRDD<Shard> data, int iterations) {
        return inBarrierStage(data, shard -> BarrierJob.call(shmem -> {
                    Model model = train(shmem, shard, iterations);
                    return shmem.myPe() == 0 ? model : null;
                }))
                .getFirst();
    }

    /** One PE's part. Every PE ends up with the same model. */
    public static Model train(Shmem shmem, Shard shard, int iterations) {
        float[] weights = new float[shard.dimension()];
        float[] step = new float[weights.length];
        long[] nanos = new long[iterations];
        for (int i = 0; i < iterations; i++) {
            long start = System.nanoTime();
            Arrays.fill(step, 0);
            shard.addStep(weights, step);
            shmem.world().allReduce(Span.of(step), Span.of(step), Op.SUM);
            add(weights, step);
            nanos[i] = System.nanoTime() - start;
        }
        return new Model(weights, nanos);
    }

    /** One broadcast and one Spark job for each iteration, as MLlib does it. */
    public static Model withTreeAggregate(JavaSparkContext spark, JavaRDD<Shard> data, int dimension, int iterations) {
        float[] weights = new float[dimension];
        long[] nanos = new long[iterations];
        for (int i = 0; i < iterations; i++) {
            long start = System.nanoTime();
            Broadcast<float[]> current = spark.broadcast(weights);
            // An empty zero keeps a model's worth of zeros out of every task's closure.
            float[] step = data.treeAggregate(
                    new float[0],
                    (sum, shard) -> {
                        float[] grown = sum.length == 0 ? new float[dimension] : sum;
                        shard.addStep(current.value(), grown);
                        return grown;
                    },
                    (a, b) -> a.length == 0 ? b : add(a, b));
            current.destroy();
            add(weights, step);
            nanos[i] = System.nanoTime() - start;
        }
        return new Model(weights, nanos);
    }

    /** Runs all partitions' tasks at once, and collects the results that are not null. */
    public static <R> List<R> inBarrierStage(JavaRDD<Shard> data, Function<Shard, R> task) {
        ClassTag<R> anyType = ClassTag.apply(Object.class);
        var results = data.rdd().barrier().mapPartitions(new OneShard<>(task), false, anyType);
        // Spark retries a barrier stage only if a shuffle follows it: a job's last stage may have had side effects.
        return JavaRDD.fromRDD(results, anyType).repartition(1).collect();
    }

    /** Spark's Java API has no barrier stages, so this is a function of its Scala API. */
    private record OneShard<R>(Function<Shard, R> task)
            implements scala.Function1<scala.collection.Iterator<Shard>, scala.collection.Iterator<R>>,
                    java.io.Serializable {
        @Override
        public scala.collection.Iterator<R> apply(scala.collection.Iterator<Shard> shards) {
            try {
                R result = task.call(shards.next());
                Iterator<R> results = result == null ? Collections.emptyIterator() : List.of(result).iterator();
                return CollectionConverters.asScala(results);
            } catch (RuntimeException e) {
                throw e;
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }
    }

    private static float[] add(float[] sum, float[] term) {
        for (int i = 0; i < term.length; i++) {
            sum[i] += term[i];
        }
        return sum;
    }
}
