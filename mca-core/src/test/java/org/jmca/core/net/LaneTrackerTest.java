package org.jmca.core.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Network;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.Lane;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.job.Progress;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** Markers are answered at once here, so a wait would never end and fails the test. */
@Test(timeOut = 30_000)
public class LaneTrackerTest {
    private final List<String> markers = new ArrayList<>();
    private Runnable duringMarker;
    private Ordering root;

    @BeforeMethod
    public void reset() {
        markers.clear();
        duringMarker = () -> {};
        Job job = fake(Job.class, (_, method, arguments) -> switch (method.getName()) {
            case "nPes" -> 3;
            case "error" -> new IllegalStateException((String) arguments[0]);
            default -> null;
        });
        Progress progress = fake(Progress.class, (_, _, arguments) -> {
            throw new AssertionError("waits for " + arguments[1]);
        });
        root = new LaneTracker(
                job, progress, fake(Network.class, (_, _, _) -> fake(Endpoint.class, (_, _, _) -> false)));
    }

    private static <T> T fake(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private Lane lane(Ordering ordering, int pe, String path, String name) {
        Lane[] lane = new Lane[1];
        lane[0] = ordering.lane(pe, path, ticket -> {
            markers.add(name);
            duringMarker.run();
            lane[0].completed(ticket);
        });
        return lane[0];
    }

    private static void operate(Lane... lanes) {
        for (Lane lane : lanes) {
            lane.enter();
            lane.issued();
        }
    }

    public void aFenceCostsAMarkerOnlyWhenThePathChanges() {
        Lane wire = lane(root, 1, "wire", "wire");
        Lane rail = lane(root, 1, "rail", "rail");
        operate(wire);
        root.fence();
        operate(wire, wire);
        assertThat(markers).isEmpty();
        operate(rail, wire, rail);
        assertThat(markers).containsExactly("wire");
    }

    public void anOrderingCompletesItsOwnLanesAndTheRootAll() {
        Ordering first = root.newOrdering();
        Ordering second = root.newOrdering();
        operate(lane(root, 1, "wire", "root"), lane(first, 1, "wire", "first"), lane(second, 1, "wire", "second"));
        operate(lane(first, 2, "wire", "first to 2"));
        first.quiet(1);
        assertThat(markers).containsExactly("first");
        first.quiet();
        assertThat(markers).containsExactly("first", "first to 2");
        root.quiet();
        assertThat(markers).containsExactly("first", "first to 2", "root", "second");
    }

    public void onlyTheRootsFenceOrdersAcrossOrderings() {
        Ordering first = root.newOrdering();
        Ordering second = root.newOrdering();
        Lane wire = lane(first, 1, "wire", "wire");
        Lane ownRail = lane(first, 1, "rail", "own rail");
        Lane otherRail = lane(second, 1, "rail", "other rail");
        operate(wire);
        first.fence();
        second.fence();
        operate(otherRail);
        assertThat(markers).isEmpty();
        operate(ownRail);
        assertThat(markers).containsExactly("wire");
        root.fence();
        operate(wire);
        assertThat(markers).containsExactly("wire", "own rail", "other rail");
    }

    public void closingCompletesAndDropsTheLanesEvenAfterARefusal() {
        Ordering ordering = root.newOrdering();
        Lane lane = lane(ordering, 1, "wire", "wire");
        ordering.onClose(() -> markers.add("closed"));
        operate(lane);
        lane.refused("no", Thread.currentThread());
        assertThatThrownBy(ordering::close).hasMessage("no");
        assertThatThrownBy(lane::enter).hasMessageContaining("closed");
        assertThatThrownBy(() -> lane(ordering, 1, "wire", "late")).hasMessageContaining("closed");
        lane.issued();
        root.quiet();
        ordering.close();
        assertThat(markers).containsExactly("wire", "closed");
    }

    public void aRefusalWaitsForItsOwnThreadAndOthersHearOfItOnce() throws Exception {
        Lane lane = lane(root, 1, "wire", "wire");
        try (ExecutorService owner = Executors.newSingleThreadExecutor(
                Thread.ofPlatform().name("owner").factory())) {
            owner.submit(() -> lane.refused("no", Thread.currentThread())).get();
            root.quiet(2);
            root.newOrdering().quiet();
            assertThatThrownBy(root::quiet).hasMessageContainingAll("no", "started by", "owner");
            root.quiet();
            assertThat(owner.submit(() -> catchThrowable(root::quiet)).get()).hasMessage("no");
            owner.submit(() -> root.quiet()).get();
        }
        assertThat(quietOnANewThread()).isNull();
    }

    public void aQuietUnderWayHearsOfARefusalThatItsThreadTookMeanwhile() {
        Lane lane = lane(root, 1, "wire", "wire");
        operate(lane);
        duringMarker = () -> {
            duringMarker = () -> {};
            assertThat(onANewThread(() -> {
                        lane.refused("no", Thread.currentThread());
                        root.quiet();
                    }))
                    .hasMessage("no");
        };
        assertThatThrownBy(root::quiet).hasMessageContaining("no");
    }

    public void theRefusalOfAThreadThatHasEndedIsThrownOnce() throws InterruptedException {
        Lane lane = lane(root, 1, "wire", "wire");
        Thread.ofPlatform()
                .start(() -> lane.refused("no", Thread.currentThread()))
                .join();
        assertThatThrownBy(root::quiet).hasMessageContaining("no");
        assertThat(quietOnANewThread()).isNull();
    }

    public void aRefusalOfNoKnownThreadReachesEveryThreadOnce() {
        lane(root, 1, "wire", "wire").refused("no");
        assertThat(quietOnANewThread()).hasMessage("no");
        assertThatThrownBy(root::quiet).hasMessage("no");
        root.quiet();
    }

    private Throwable quietOnANewThread() {
        return onANewThread(root::quiet);
    }

    private static Throwable onANewThread(Runnable code) {
        return CompletableFuture.supplyAsync(() -> catchThrowable(code::run), Thread.ofPlatform()::start)
                .join();
    }
}
