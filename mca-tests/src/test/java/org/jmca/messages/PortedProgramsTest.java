package org.jmca.messages;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jmca.shmem.Codec;
import org.jmca.shmem.Grid;
import org.jmca.shmem.ObjectTeam;
import org.jmca.shmem.Op;
import org.jmca.shmem.Received;
import org.jmca.shmem.Span;
import org.jmca.shmem.Status;
import org.jmca.shmem.Team;
import org.jmca.spi.btl.Transport;
import org.jmca.support.Wrapper;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** The patterns of typical MPI programs, as docs/porting.md translates them. */
public class PortedProgramsTest {
    private static final int SIDE = 12;
    private static final int TASKS = 40;
    private static final int WORK = 1;
    private static final int STOP = 2;

    @Test
    public void aStencilWithPostedHalosGivesTheSameOnAnyGrid() {
        long alone = TestJob.of(1).call(shmem -> stencil(shmem.world())).getFirst();

        assertThat(TestJob.of(6).hosts(2).call(shmem -> stencil(shmem.world()))).containsOnly(alone);
    }

    @Test
    public void aMasterDealsTasksToWhoeverAnswers() {
        TestJob.of(4).hosts(2).run(shmem -> {
            Team world = shmem.world();
            ObjectTeam<String> tasks = world.objects(Codec.strings());
            if (world.rank() == 0) {
                assertThat(deal(world, tasks)).isEqualTo(TASKS * (TASKS - 1) / 2);
                return;
            }
            world.send(0, 0, Span.of(new long[0]));
            for (Received<String> task; (task = tasks.receive(0, Team.ANY)).tag() == WORK; ) {
                long[] ones = new long[Integer.parseInt(task.value())];
                Arrays.fill(ones, 1);
                world.send(0, 0, Span.of(ones));
            }
        });
    }

    @Test
    public void testingAFuturePollsOnTheCallersThread() {
        Set<Thread> pollers = ConcurrentHashMap.newKeySet();
        TestJob.of(2)
                .set("btl", "wrapper,sm")
                .set("btl_wrapper_priority", 2)
                .set("btl_sm_priority", 1)
                .component(() -> Wrapper.flawed(Transport.FRAMEWORK, "sm", "poll", (_, real) -> {
                    pollers.add(Thread.currentThread());
                    return real.call();
                }))
                .run(shmem -> {
                    CompletableFuture<Status> never = shmem.world().receiveAsync(0, 0, Span.of(new int[1]));
                    pollers.remove(Thread.currentThread());
                    while (!pollers.contains(Thread.currentThread())) {
                        assertThat(never.isDone()).isFalse();
                    }
                    assertThat(never.cancel(false)).isTrue();
                });
    }

    /** Returns the sum of all results. */
    private static long deal(Team world, ObjectTeam<String> tasks) {
        long sum = 0;
        for (int next = 0; next < TASKS + world.size() - 1; next++) {
            Status answer = world.probe(Team.ANY, Team.ANY);
            long[] result = new long[(int) answer.count()];
            world.receive(answer.rank(), answer.tag(), Span.of(result));
            sum += Arrays.stream(result).sum();
            tasks.send(answer.rank(), next < TASKS ? WORK : STOP, Integer.toString(next));
        }
        return sum;
    }

    /** Returns a checksum of a plate whose rows wrap around, and whose columns end in zeros. */
    private static long stencil(Team world) {
        Grid grid = world.grid(new int[2], new boolean[] {true, false});
        int rows = SIDE / grid.shape()[0];
        int columns = SIDE / grid.shape()[1];
        int width = columns + 2;
        int corner = grid.coordinates()[0] * rows * SIDE + grid.coordinates()[1] * columns;
        long[] cells = new long[(rows + 2) * width];
        long checksum = 0;
        for (int step = 0; step < 10; step++) {
            exchangeHalos(world, grid, Span.of(cells), rows, columns);
            long[] old = cells.clone();
            long sum = 0;
            for (int cell = 0; cell < rows * columns; cell++) {
                int at = (cell / columns + 1) * width + cell % columns + 1;
                int place = corner + cell / columns * SIDE + cell % columns;
                cells[at] = place + 2 * old[at - 1] + 3 * old[at + 1] + 5 * old[at - width] + 7 * old[at + width];
                sum += cells[at] * (place + 1);
            }
            checksum = 31 * checksum + world.allReduce(sum, Op.SUM);
        }
        return checksum;
    }

    private static void exchangeHalos(Team world, Grid grid, Span<long[]> cells, int rows, int columns) {
        long width = columns + 2L;
        int up = grid.neighbour(0, -1);
        int down = grid.neighbour(0, 1);
        int left = grid.neighbour(1, -1);
        int right = grid.neighbour(1, 1);
        CompletableFuture.allOf(
                        world.receiveAsync(up, 0, cells.slice(1, columns)),
                        world.receiveAsync(down, 1, cells.slice((rows + 1) * width + 1, columns)),
                        world.receiveAsync(left, 2, cells.strided(width, width, rows)),
                        world.receiveAsync(right, 3, cells.strided(width + columns + 1, width, rows)),
                        world.sendAsync(down, 0, cells.slice(rows * width + 1, columns)),
                        world.sendAsync(up, 1, cells.slice(width + 1, columns)),
                        world.sendAsync(right, 2, cells.strided(width + columns, width, rows)),
                        world.sendAsync(left, 3, cells.strided(width + 1, width, rows)))
                .join();
    }
}
