package org.jmca.btl.tcp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jmca.component.select.Selector;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Card;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.job.Progress;

/** The transport of one PE with nothing above it, so that a test decides when each side polls. */
final class Pe implements Card, Job, Progress, Receiver, AutoCloseable {
    static final String ADDRESSES = "btl.tcp.addresses";

    final Map<String, String> card = new HashMap<>();
    final List<Long> received = new ArrayList<>();
    final List<String> failures = new ArrayList<>();
    final List<String> warnings = new ArrayList<>();
    final Selector selector;
    byte[] lastPayload;
    int receivedBeforeFailure;
    Transport transport;

    private final int pe;
    private final int nPes;

    /** Takes parameters as names without their prefix, each followed by its value. */
    Pe(int pe, int nPes, String... parameters) {
        this.pe = pe;
        this.nPes = nPes;
        Map<String, String> properties = new HashMap<>(Map.of("mca.btl", "tcp"));
        for (int i = 0; i < parameters.length; i += 2) {
            properties.put("mca.btl_tcp_" + parameters[i], parameters[i + 1]);
        }
        selector = Selector.create(Map.of(), properties, null, List.of(), List.of(Transport.FRAMEWORK));
        selector.onWarning(warnings::add);
        selector.open(Transport.FRAMEWORK, Map.of(Card.class, this));
    }

    void init(JobMap map) {
        Map<Class<?>, Object> services =
                Map.of(Job.class, this, JobMap.class, map, Progress.class, this, Receiver.class, this);
        transport = selector.init(Transport.FRAMEWORK, services).getFirst().module();
        assertThat(selector.problems()).isEmpty();
    }

    List<PeerAddress> addresses() {
        return PeerAddress.decode(card.get(ADDRESSES));
    }

    Endpoint to(int peer) {
        return transport.endpoint(peer);
    }

    boolean trySend(int peer, long number, int length) {
        return to(peer).trySend(1, number, 0, 0, 0, MemorySegment.ofArray(new byte[length]), 0, length);
    }

    void send(int peer, long number) {
        assertThat(trySend(peer, number, 0)).isTrue();
    }

    @Override
    public void receive(int source, int tag, long a, long b, long c, long d, MemorySegment buffer, long at, int n) {
        received.add(a);
        lastPayload = buffer.asSlice(at, n).toArray(JAVA_BYTE);
    }

    @Override
    public void peerFailed(int peer, String how) {
        receivedBeforeFailure = received.size();
        failures.add("PE " + peer + " failed: " + how);
    }

    @Override
    public void fail(String why) {
        failures.add(why);
    }

    @Override
    public int myPe() {
        return pe;
    }

    @Override
    public int nPes() {
        return nPes;
    }

    @Override
    public byte[] secret() {
        byte[] secret = new byte[32];
        secret[0] = (byte) nPes;
        return secret;
    }

    @Override
    public void check() {}

    @Override
    public RuntimeException error(String message) {
        return new IllegalStateException(message);
    }

    @Override
    public String host() {
        return "here";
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
    public long idle(long state, Object what) {
        throw new AssertionError("a transport never waits");
    }

    @Override
    public void flush() {
        transport.flush();
    }

    @Override
    public void runSoon() {}

    @Override
    public void addTask(Task task) {
        throw new AssertionError("this transport has no task");
    }

    @Override
    public void close() {
        selector.close();
    }
}
