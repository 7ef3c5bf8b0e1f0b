package org.jmca.btl.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import org.jmca.btl.verbs.device.DeviceInventory;
import org.jmca.btl.verbs.device.Settings;
import org.jmca.component.Declined;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Rail;
import org.jmca.spi.sbgp.PortPair;

/** Transports on a {@link FakeFabric}, polled in turn by the test's thread. Closing it checks for misuse and leaks. */
final class TestJob implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    final FakeFabric fabric = new FakeFabric();
    final List<TestPe> pes = new ArrayList<>();
    BiFunction<Integer, Integer, List<PortPair>> pairs = (_, _) -> List.of(pair(0));

    TestJob(int size) {
        for (int number = 0; number < size; number++) {
            pes.add(new TestPe(this, number));
        }
    }

    static PortPair pair(int port) {
        return new PortPair(port, port, "ud", 1024, 0);
    }

    TestJob start(Map<String, ?> parameters) throws Declined {
        Settings settings = TestSettings.of(parameters);
        for (TestPe pe : pes) {
            pe.inventory = new DeviceInventory(settings, pe);
            pe.inventory.open(pe.verbs);
            pe.inventory.publish(pe);
        }
        for (TestPe pe : pes) {
            pe.transport = VerbsTransport.start(pe, pe.inventory, settings);
        }
        return this;
    }

    TestPe pe(int number) {
        return pes.get(number);
    }

    Endpoint endpoint(int from, int to) {
        return pe(from).transport.endpoint(to);
    }

    Rail rail(int from, int to) {
        return endpoint(from, to).rails().getFirst();
    }

    boolean trySend(int from, int to, int tag, int length) {
        return endpoint(from, to).trySend(tag, 0, 0, 0, 0, MemorySegment.ofArray(new byte[length]), 0, length);
    }

    /** Connects two PEs by a message, which it takes away again. */
    void connect(int from, int to) {
        until(() -> trySend(from, to, 0, 0));
        until(() -> pe(to).messages.size() == 1);
        pe(to).messages.clear();
        settle();
    }

    /** Runs until all that was sent is known to have arrived. */
    void settle() {
        step();
        until(() -> pes.stream().allMatch(pe -> pe.transport == null || pe.transport.drained()));
    }

    void step() {
        fabric.run();
        pes.stream().filter(pe -> pe.transport != null).forEach(pe -> pe.transport.poll());
        assertThat(fabric.misuses).isEmpty();
    }

    void until(BooleanSupplier done) {
        long start = System.nanoTime();
        while (!done.getAsBoolean()) {
            step();
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new AssertionError("stuck; failures: "
                        + pes.stream().map(pe -> pe.failures).toList());
            }
        }
    }

    @Override
    public void close() {
        pes.forEach(TestPe::close);
        assertThat(fabric.misuses).isEmpty();
        assertThat(fabric.objects).as("what was not destroyed").isEmpty();
    }
}
