package org.jmca.support;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jmca.component.Component;
import org.jmca.component.Context;
import org.jmca.component.Declined;
import org.jmca.component.Framework;
import org.jmca.component.InitContext;
import org.jmca.component.Log;
import org.jmca.component.Registrar;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Rail;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.job.Heap;
import org.jmca.testkit.TestJob;

/**
 * A real protocol component under the name {@code tap}, with its log and one channel laid open: a test can see,
 * change and forge its messages.
 */
public final class Tap<M> implements Component<M> {
    /** A message without its payload. */
    public record Packet(int source, int kind, long a, long b, long c, long d, int length) {
        public Packet with(long newA, long newB, long newC, long newD) {
            return new Packet(source, kind, newA, newB, newC, newD, length);
        }

        public Packet cutTo(int newLength) {
            return new Packet(source, kind, a, b, c, d, newLength);
        }
    }

    /** The taps of one job's PEs. */
    public static final class Taps {
        private final Map<Integer, Tap<?>> taps = new ConcurrentHashMap<>();

        public Taps(TestJob job, Supplier<Component<?>> protocol) {
            this(job, protocol, "");
        }

        /** Taps the first channel whose name starts with the text given. */
        public Taps(TestJob job, Supplier<Component<?>> protocol, String channelName) {
            job.componentPerPe(pe -> {
                Tap<?> tap = new Tap<>(protocol.get(), channelName);
                taps.put(pe, tap);
                return tap;
            });
        }

        public Tap<?> at(int pe) {
            return taps.get(pe);
        }
    }

    private final Component<M> protocol;
    private final String channelName;
    private final Queue<String> log = new ConcurrentLinkedQueue<>();
    private final Queue<Packet> arrived = new ConcurrentLinkedQueue<>();
    private volatile Function<Packet, List<Packet>> filter = List::of;
    private volatile Channel channel;
    private volatile Heap heap;

    private Tap(Component<M> protocol, String channelName) {
        this.channelName = channelName;
        this.protocol = protocol;
    }

    /** From now on, replaces each arriving message of a kind by any number of others. */
    public void rewrite(int kind, Function<Packet, List<Packet>> change) {
        filter = packet -> packet.kind() == kind ? change.apply(packet) : List.of(packet);
    }

    public void stopRewriting() {
        filter = List::of;
    }

    /** The messages of a kind that have arrived, as they were sent. */
    public List<Packet> arrived(int kind) {
        return arrived.stream().filter(packet -> packet.kind() == kind).toList();
    }

    public List<String> log() {
        return List.copyOf(log);
    }

    public Channel channel() {
        return channel;
    }

    public Heap heap() {
        return heap;
    }

    @Override
    public Framework<M> framework() {
        return protocol.framework();
    }

    @Override
    public String name() {
        return "tap";
    }

    @Override
    public int defaultPriority() {
        return protocol.defaultPriority() + 1;
    }

    @Override
    public void register(Registrar registrar) throws Declined {
        protocol.register(registrar);
    }

    @Override
    public void open(Context context) throws Declined {
        protocol.open(context);
    }

    @Override
    public M init(InitContext<M> context) throws Declined {
        heap = context.get(Heap.class);
        return protocol.init(new TappedContext(context));
    }

    @Override
    public void fini() {
        protocol.fini();
    }

    private final class TappedContext implements InitContext<M>, Network, Log {
        private final InitContext<M> real;
        private final Network network;

        TappedContext(InitContext<M> real) {
            this.real = real;
            this.network = real.get(Network.class);
        }

        @Override
        public Channel channel(String name, Receiver receiver) {
            if (channel != null || !name.startsWith(channelName)) {
                return network.channel(name, receiver);
            }
            channel = network.channel(name, (source, kind, a, b, c, d, buffer, offset, length) -> {
                Packet sent = new Packet(source, kind, a, b, c, d, length);
                arrived.add(sent);
                for (Packet p : filter.apply(sent)) {
                    receiver.receive(p.source(), p.kind(), p.a(), p.b(), p.c(), p.d(), buffer, offset, p.length());
                }
            });
            return channel;
        }

        @Override
        public Endpoint endpoint(int pe) {
            return network.endpoint(pe);
        }

        @Override
        public List<Rail> rails(int pe) {
            return network.rails(pe);
        }

        @Override
        public MemorySegment map(int pe, int segment) {
            return network.map(pe, segment);
        }

        @Override
        public <T> T get(Class<T> type) {
            return type == Network.class ? type.cast(this) : real.get(type);
        }

        @Override
        public Map<String, String> environment() {
            return real.environment();
        }

        @Override
        public Log log() {
            return this;
        }

        @Override
        public M wrap(String component) throws Declined {
            return real.wrap(component);
        }

        @Override
        public List<M> wrapLower() throws Declined {
            return real.wrapLower();
        }

        @Override
        public boolean enabled(int verbosity) {
            return real.log().enabled(verbosity);
        }

        @Override
        public void log(int verbosity, String message) {
            if (enabled(verbosity)) {
                log.add(message);
            }
        }

        @Override
        public void warn(String message) {
            real.log().warn(message);
        }
    }
}
