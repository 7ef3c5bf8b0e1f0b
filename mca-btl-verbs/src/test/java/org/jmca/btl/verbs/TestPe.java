package org.jmca.btl.verbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jmca.btl.verbs.device.DeviceInventory;
import org.jmca.component.Context;
import org.jmca.component.Log;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.job.Card;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.job.Progress;
import org.jmca.spi.job.Segment;
import org.jmca.spi.job.SharedMemory;
import org.jmca.spi.sbgp.PortPair;
import org.jmca.spi.sbgp.PortPairs;

/** One PE's transport, and all that core would give it. */
final class TestPe implements Context, Card, Job, JobMap, Progress, Heap, Log, Receiver, PortPairs {
    final FakeVerbs verbs;
    final List<Message> messages = new ArrayList<>();
    final List<String> failures = new ArrayList<>();
    final Map<String, String> card = new HashMap<>();
    final byte[] secret = new byte[32];
    DeviceInventory inventory;
    VerbsTransport transport;

    private final TestJob job;
    private final int number;
    private final Map<Integer, Segment> heap = new HashMap<>();

    record Message(int source, int tag, List<Long> words, MemorySegment payload) {}

    TestPe(TestJob job, int number) {
        this.job = job;
        this.number = number;
        verbs = new FakeVerbs(job.fabric, 10 + number);
    }

    MemorySegment expose(int id, long size) throws IOException {
        heap.put(id, new Segment(id, SharedMemory.create(size)));
        transport.expose(heap.get(id));
        return segment(id);
    }

    void withdraw(int id) {
        transport.withdraw(heap.get(id));
        heap.remove(id).shared().close();
    }

    void close() {
        if (transport != null) {
            transport.close();
            transport = null;
        }
        if (inventory != null) {
            inventory.close();
        }
        heap.values().forEach(segment -> segment.shared().close());
    }

    @Override
    public void receive(
            int source, int tag, long a, long b, long c, long d, MemorySegment buffer, long at, int length) {
        MemorySegment payload =
                MemorySegment.ofArray(buffer.asSlice(at, length, 8).toArray(JAVA_BYTE));
        messages.add(new Message(source, tag, List.of(a, b, c, d), payload));
    }

    @Override
    public List<PortPair> to(int pe) {
        return job.pairs.apply(number, pe);
    }

    @Override
    public <T> T get(Class<T> type) {
        return type.cast(this);
    }

    @Override
    public Map<String, String> environment() {
        return Map.of();
    }

    @Override
    public Log log() {
        return this;
    }

    @Override
    public void log(int verbosity, String message) {}

    @Override
    public boolean enabled(int verbosity) {
        return false;
    }

    @Override
    public void warn(String message) {
        failures.add(message);
    }

    @Override
    public int myPe() {
        return number;
    }

    @Override
    public int nPes() {
        return job.pes.size();
    }

    @Override
    public String host() {
        return hostName(number);
    }

    @Override
    public boolean singleMachine() {
        return false;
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
        return secret.clone();
    }

    @Override
    public void check() {}

    @Override
    public void peerFailed(int pe, String how) {
        failures.add("PE " + pe + " failed: " + how);
    }

    @Override
    public void fail(String why) {
        failures.add(why);
    }

    @Override
    public RuntimeException error(String message) {
        return new IllegalStateException(message);
    }

    @Override
    public int hostOf(int pe) {
        return pe;
    }

    @Override
    public String hostName(int pe) {
        return "host" + pe;
    }

    @Override
    public String trait(int pe, String key) {
        return job.pe(pe).card.get(key);
    }

    @Override
    public String detail(int pe, String key) {
        return trait(pe, key);
    }

    @Override
    public long idle(long state, Object what) {
        throw new AssertionError("a transport never waits");
    }

    @Override
    public void flush() {}

    @Override
    public void runSoon() {}

    @Override
    public void addTask(Task task) {
        throw new UnsupportedOperationException();
    }

    @Override
    public MemorySegment segment(long id) {
        return heap.get((int) id).shared().memory();
    }

    @Override
    public long locate(MemorySegment memory) {
        for (int id : heap.keySet()) {
            if (segment(id).asOverlappingSlice(memory).isPresent()) {
                return (memory.address() - segment(id).address()) * MAX_SEGMENTS + id;
            }
        }
        return NOWHERE;
    }
}
