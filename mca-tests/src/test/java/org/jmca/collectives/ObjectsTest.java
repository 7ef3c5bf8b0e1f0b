package org.jmca.collectives;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.jmca.shmem.Codec;
import org.jmca.shmem.ObjectTeam;
import org.jmca.shmem.PeerFailedException;
import org.jmca.shmem.ShmemException;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** What the semantic suite cannot check of objects and grids, since it ends the job or needs certain settings. */
public class ObjectsTest {
    private static final List<Consumer<Team>> WAITS = List.of(
            team -> strings(team).receive(2, 0),
            team -> strings(team).broadcast(null, 2),
            team -> strings(team).scatter(null, 2),
            team -> strings(team).gather("a", 0),
            team -> strings(team).allGather("a"),
            team -> strings(team).allToAll(Collections.nCopies(3, "a")),
            team -> strings(team).allReduce("a", String::concat),
            team -> team.grid(new int[1], new boolean[1]).along(0));

    @Test
    public void aDeadPeerEndsEveryWait() {
        Fabric fabric = Fabric.ideal();
        CompletableFuture<Void> started = new CompletableFuture<>();
        List<List<Throwable>> thrown = TestJob.of(3).hosts(3).fabric(fabric).call(shmem -> {
            List<FutureTask<Throwable>> waits = WAITS.stream()
                    .map(wait -> {
                        Team team = shmem.world().split(0, 0);
                        return new FutureTask<>(() -> catchThrowable(() -> wait.accept(team)));
                    })
                    .toList();
            shmem.barrier();
            if (shmem.myPe() == 2) {
                started.join();
                fabric.kill(2);
                return List.of(catchThrowable(shmem::barrier));
            }
            waits.forEach(Thread::startVirtualThread);
            if (shmem.myPe() == 1) {
                shmem.send(0, new byte[0]);
            } else {
                shmem.receive(1);
                started.complete(null);
            }
            Throwable[] all = new Throwable[waits.size()];
            for (int i = 0; i < all.length; i++) {
                all[i] = waits.get(i).get();
            }
            return List.of(all);
        });

        assertThat(thrown.subList(0, 2))
                .allSatisfy(
                        all -> assertThat(all).hasSameSizeAs(WAITS).hasOnlyElementsOfType(PeerFailedException.class));
    }

    /** PE 2 combines its value with PE 3's, while PE 0 waits for its message and the others for the result. */
    @Test
    public void aPeerThatDiesInItsOperatorEndsTheReduction() {
        Fabric fabric = Fabric.ideal();
        List<Throwable> thrown = TestJob.of(4)
                .hosts(4)
                .fabric(fabric)
                .call(shmem -> catchThrowable(() -> strings(shmem.world()).allReduce("a", (left, right) -> {
                    if (shmem.myPe() == 2) {
                        fabric.kill(2);
                    }
                    return left + right;
                })));

        assertThat(List.of(thrown.get(0), thrown.get(1), thrown.get(3)))
                .hasOnlyElementsOfType(PeerFailedException.class);
    }

    @Test
    public void reductionsPassFullBuffersAndSurviveAnyOperator() {
        TestJob.of(3).set("pml_buffer", "1k").run(shmem -> {
            Team world = shmem.world();
            CompletableFuture<Void> heldBack = world.sendAsync(0, 0, Span.of(new byte[5000]));
            ObjectTeam<String> strings = strings(world);

            assertThat(strings.allReduce("a".repeat(3000), String::concat)).hasSize(9000);
            Class<? extends Exception> checked = shmem.myPe() == 0 ? IOException.class : ShmemException.class;
            assertThatThrownBy(() -> strings.allReduce("a", (_, _) -> sneak(new IOException("disk full"))))
                    .isInstanceOf(checked)
                    .hasMessageContaining("disk full");
            assertThatThrownBy(() -> strings.allReduce("a", (_, _) -> null))
                    .hasMessageContaining("the operator returned null");
            assertThatThrownBy(() -> strings.allReduce("a", (left, _) -> strings.broadcast(left, 0)))
                    .hasMessageContaining("is in a collective on the world");
            assertThat(strings.allReduce("" + shmem.myPe(), String::concat)).isEqualTo("012");

            for (int from = 0; shmem.myPe() == 0 && from < 3; from++) {
                assertThat(world.receive(from, 0, byte[].class).value()).hasSize(5000);
            }
            heldBack.join();
        });
    }

    private static ObjectTeam<String> strings(Team team) {
        return team.objects(Codec.strings());
    }

    @SuppressWarnings("unchecked")
    private static <X extends Exception> String sneak(Exception e) throws X {
        throw (X) e;
    }
}
