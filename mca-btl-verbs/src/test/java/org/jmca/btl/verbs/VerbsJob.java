package org.jmca.btl.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import org.jmca.btl.verbs.device.DeviceInventory;
import org.jmca.btl.verbs.device.Settings;
import org.jmca.component.Declined;
import org.jmca.fixtures.FakeJob;
import org.jmca.fixtures.FakePe;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Rail;
import org.jmca.spi.sbgp.PortPair;
import org.jmca.spi.sbgp.PortPairs;

/** Transports on a {@link FakeFabric}, polled in turn by the test's thread. Closing it checks for misuse and leaks. */
final class VerbsJob implements AutoCloseable {
    final FakeJob fake;
    final FakeFabric fabric = new FakeFabric();
    final List<VerbsPe> pes = new ArrayList<>();
    BiFunction<Integer, Integer, List<PortPair>> pairs = (_, _) -> List.of(pair(0));

    VerbsJob(int size) {
        fake = FakeJob.onSeparateHosts(size);
        for (FakePe pe : fake.pes()) {
            pe.provide((PortPairs) peer -> pairs.apply(pe.myPe(), peer));
            pes.add(new VerbsPe(pe, fabric));
        }
    }

    static PortPair pair(int port) {
        return new PortPair(port, port, "ud", 1024, 0);
    }

    VerbsJob start(Map<String, ?> parameters) throws Declined {
        parameters.forEach((name, value) -> fake.set("btl_verbs_" + name, value));
        Settings settings = fake.pe(0).declare("btl_verbs", Settings::declare);
        for (VerbsPe pe : pes) {
            pe.inventory = new DeviceInventory(settings, pe.fake);
            pe.inventory.open(pe.verbs);
            pe.inventory.publish(pe.fake);
        }
        for (VerbsPe pe : pes) {
            pe.transport = VerbsTransport.start(pe.fake.context(), pe.inventory, settings);
        }
        return this;
    }

    VerbsPe pe(int number) {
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
        until(() -> pe(to).fake.received.size() == 1);
        pe(to).fake.received.clear();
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
        fake.until(done, () -> {
            step();
            return true;
        });
    }

    @Override
    public void close() {
        pes.forEach(VerbsPe::close);
        assertThat(fabric.misuses).isEmpty();
        assertThat(fake.warnings()).isEmpty();
        assertThat(fabric.objects).as("what was not destroyed").isEmpty();
    }
}
