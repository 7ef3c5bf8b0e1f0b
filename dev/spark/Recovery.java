import com.example.training.BarrierJob;
import com.example.training.Model;
import com.example.training.Shard;
import com.example.training.Training;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.ShmemException;

/** What dev/check-spark asks of examples/spark beside its own main. Tasks and the driver talk through a folder. */
public final class Recovery {
    private static final int DIMENSION = 1 << 12;
    private static final int ITERATIONS = 10;

    record Outcome(Model model, long process, int attempt, long threadsLeft) implements Serializable {}

    public static void main(String[] args) throws Exception {
        String folder = args[0];
        try (var spark = new JavaSparkContext(new SparkConf().setAppName("recovery"))) {
            JavaRDD<Shard> data = Training.generate(spark, 2, 1000, DIMENSION);
            Model expected = Training.withTreeAggregate(spark, data, DIMENSION, ITERATIONS);

            Set<Long> executors = train(data, expected, false);
            check(executors.size() == 2, "the tasks ran in two processes");
            for (int job = 2; job <= 3; job++) {
                check(train(data, expected, false).equals(executors), "job " + job + " ran on the same executors");
            }

            var stuck = startStuckStage(data, folder, "killed");
            spark.sc().killTaskAttempt(Long.parseLong(await(folder, "killed-task-1")), false, "a test");
            check(await(folder, "killed-end-0").matches("PE 1 failed.*a test"), "a killed task ends its peer's wait");
            spark.cancelAllJobs();
            stuck.join();

            stuck = startStuckStage(data, folder, "cancelled");
            spark.cancelAllJobs();
            check(await(folder, "cancelled-end-0").contains("Spark killed"), "cancelling a job ends its waits");
            stuck.join();

            Set<Long> afterwards = train(data, expected, true);
            check(afterwards.stream().filter(executors::contains).count() == 1, "one executor was replaced, one kept");
        }
    }

    /** Returns the executors' process ids. */
    private static Set<Long> train(JavaRDD<Shard> data, Model expected, boolean killExecutor) {
        List<Outcome> outcomes = Training.inBarrierStage(data, shard -> {
            int attempt = TaskContext.get().stageAttemptNumber();
            long process = ProcessHandle.current().pid();
            Model model = BarrierJob.call(shmem -> {
                if (killExecutor && attempt == 0 && shmem.myPe() == 1) {
                    Training.train(shmem, shard, ITERATIONS / 2);
                    new ProcessBuilder("sh", "-c", "kill -KILL " + process).start().waitFor();
                }
                return Training.train(shmem, shard, ITERATIONS);
            });
            return new Outcome(model, process, attempt, threadsLeft());
        });
        check(
                outcomes.size() == 2
                        && outcomes.stream().allMatch(pe -> pe.model().matches(expected) && pe.threadsLeft() == 0),
                "both PEs have treeAggregate's model, and left no thread");
        if (killExecutor) {
            check(outcomes.getFirst().attempt() > 0, "that was Spark's retry, after an executor was killed");
        }
        return outcomes.stream().map(Outcome::process).collect(Collectors.toSet());
    }

    private static long threadsLeft() throws InterruptedException {
        long left = 0;
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            left += thread.getName().startsWith("jmca") && !thread.join(Duration.ofSeconds(2)) ? 1 : 0;
        }
        return left;
    }

    /** Returns once both tasks are inside. PE 0 waits for PE 1, which stays out of JMCA until PE 0's wait has ended. */
    private static CompletableFuture<?> startStuckStage(
            JavaRDD<Shard> data, String folder, String name) throws Exception {
        var stage = CompletableFuture.runAsync(
                () -> Training.inBarrierStage(data, _ -> BarrierJob.call(shmem -> stall(shmem, folder, name))));
        await(folder, name + "-task-0");
        await(folder, name + "-task-1");
        return stage.exceptionally(_ -> null);
    }

    private static String stall(Shmem shmem, String folder, String name) throws Exception {
        write(folder, name + "-task-" + shmem.myPe(), "" + TaskContext.get().taskAttemptId());
        if (shmem.myPe() == 1) {
            return await(folder, name + "-end-0");
        }
        try {
            shmem.barrier();
            return "";
        } catch (ShmemException e) {
            write(folder, name + "-end-0", e.getMessage());
            throw e;
        }
    }

    private static void write(String folder, String name, String text) throws Exception {
        Path draft = Files.writeString(Files.createTempFile(Path.of(folder), name, ""), text);
        Files.move(draft, Path.of(folder, name), StandardCopyOption.ATOMIC_MOVE);
    }

    private static String await(String folder, String name) throws Exception {
        Instant deadline = Instant.now().plusSeconds(90);
        while (!Files.exists(Path.of(folder, name))) {
            if (Instant.now().isAfter(deadline)) {
                throw new AssertionError("waited in vain for " + name);
            }
            Thread.sleep(20);
        }
        return Files.readString(Path.of(folder, name));
    }

    private static void check(boolean holds, String claim) {
        if (!holds) {
            throw new AssertionError("not so: " + claim);
        }
        System.out.println("ok: " + claim);
    }
}
