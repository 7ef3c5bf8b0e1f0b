package org.jmca.btl.sm;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jmca.component.select.Selector;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Card;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.JobMap;

/** Three bare transports in this JVM. PEs 0 and 1 are neighbours, and PE 2 is on a pretended second host. */
final class Host implements JobMap, AutoCloseable {
    /** What PEs have received, and the failures that they have reported, in order. */
    final List<String> events = new ArrayList<>();

    final List<Pe> pes;

    Host(String ringSize) {
        pes = IntStream.range(0, nPes()).mapToObj(pe -> new Pe(pe, ringSize)).toList();
        pes.forEach(Pe::init);
    }

    Transport transport(int pe) {
        return pes.get(pe).transport;
    }

    @Override
    public int nPes() {
        return 3;
    }

    @Override
    public int hostOf(int pe) {
        return pe / 2;
    }

    @Override
    public String hostName(int pe) {
        return "host" + hostOf(pe);
    }

    @Override
    public String trait(int pe, String key) {
        return pes.get(pe).card.get(key);
    }

    @Override
    public String detail(int pe, String key) {
        return trait(pe, key);
    }

    @Override
    public void close() {
        pes.forEach(pe -> pe.selector.close());
    }

    final class Pe implements Card, Job {
        final Map<String, String> card = new HashMap<>();
        final Selector selector;
        private final int pe;
        private Transport transport;

        Pe(int pe, String ringSize) {
            this.pe = pe;
            var properties = Map.of("mca.btl", "sm", "mca.btl_sm_ring_size", ringSize);
            selector = Selector.create(Map.of(), properties, null, List.of(), List.of(Transport.FRAMEWORK));
            selector.open(Transport.FRAMEWORK, Map.of(Card.class, this));
        }

        private void init() {
            Receiver receiver = (source, _, a, _, _, _, _, _, _) -> events.add(a + " from " + source);
            Map<Class<?>, Object> services = Map.of(Job.class, this, JobMap.class, Host.this, Receiver.class, receiver);
            transport = selector.init(Transport.FRAMEWORK, services).getFirst().module();
        }

        @Override
        public int myPe() {
            return pe;
        }

        @Override
        public int nPes() {
            return Host.this.nPes();
        }

        @Override
        public String host() {
            return hostName(pe);
        }

        @Override
        public boolean singleMachine() {
            return true;
        }

        @Override
        public void setTrait(String key, String value) {
            card.put(key, value);
        }

        @Override
        public void setDetail(String key, String value) {
            card.put(key, value);
        }

        @Override
        public byte[] secret() {
            throw new AssertionError("shared memory needs no secret");
        }

        @Override
        public void check() {}

        @Override
        public void peerFailed(int peer, String how) {
            events.add("PE " + peer + " failed: " + how);
        }

        @Override
        public void fail(String why) {
            events.add(why);
        }

        @Override
        public RuntimeException error(String message) {
            return new IllegalStateException(message);
        }
    }
}
