package org.jmca.btl.tcp;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jmca.component.Component;
import org.jmca.component.Context;
import org.jmca.component.Declined;
import org.jmca.component.Framework;
import org.jmca.component.InitContext;
import org.jmca.component.Log;
import org.jmca.component.Registrar;
import org.jmca.component.SetupException;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Card;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/** btl/tcp: reaches any PE over IPv4 or IPv6. */
public final class TcpComponent implements Component<Transport> {
    private final List<Listener> listeners = new ArrayList<>();
    private final Descriptors descriptors = new Descriptors();
    private @Nullable Settings settings;
    private @Nullable Congestion congestion;
    private @Nullable TcpTransport transport;

    @Override
    public Framework<Transport> framework() {
        return Transport.FRAMEWORK;
    }

    @Override
    public String name() {
        return "tcp";
    }

    @Override
    public int defaultPriority() {
        return 10;
    }

    @Override
    public void register(Registrar registrar) {
        settings = Settings.declare(registrar);
    }

    @Override
    public void open(Context context) throws Declined {
        Card card = context.get(Card.class);
        List<LocalAddress> addresses = addresses(card, context.log());
        congestion = new Congestion(settings().congestionControl(), descriptors);
        if (card.nPes() > 1) {
            listen(addresses, context.log());
            Directory.publish(card, listeners);
        }
    }

    private List<LocalAddress> addresses(Card card, Log log) throws Declined {
        boolean includes = !settings().include().isEmpty();
        boolean excludes = !settings().exclude().isEmpty();
        if (card.singleMachine() && !includes && !excludes) {
            return List.of(LocalAddress.loopback());
        }
        try {
            return Interfaces.choose(LocalAddress.scan(), settings(), card.singleMachine(), log);
        } catch (IOException e) {
            throw new Declined("cannot list the network interfaces: " + Sockets.describe(e));
        }
    }

    private void listen(List<LocalAddress> addresses, Log log) throws Declined {
        PortRange ports = settings().ports();
        List<String> failures = new ArrayList<>();
        for (LocalAddress address : addresses) {
            try {
                Listener listener = Listener.open(address, ports);
                listeners.add(listener);
                congestion().apply(listener.socket());
                if (log.enabled(Log.INFO)) {
                    log.log(Log.INFO, "listening on " + listener.address() + " (" + address.interfaceName() + ")");
                }
            } catch (IOException e) {
                failures.add("cannot listen on " + address + ": " + Sockets.describe(e));
                log.log(Log.INFO, failures.getLast());
            }
        }
        if (listeners.isEmpty() && ports.first() == 0) {
            throw new Declined(String.join("; ", failures));
        }
        if (listeners.isEmpty()) {
            throw new SetupException("no port of btl_tcp_port_range " + ports + " is free (" + failures.getFirst()
                    + "); each PE of a host needs one, so widen the range");
        }
    }

    @Override
    public Transport init(InitContext<Transport> context) {
        Job job = context.get(Job.class);
        var directory = new Directory(context.get(JobMap.class), job.myPe(), listeners);
        var station = new Station(
                job,
                settings(),
                directory,
                new Handshake(job),
                new Poller(),
                descriptors,
                congestion(),
                new HeapFiles(),
                context.log());
        transport = new TcpTransport(station, listeners, context.get(Progress.class), context.get(Receiver.class));
        return transport;
    }

    @Override
    public void fini() {
        Objects.requireNonNull(transport).close();
    }

    @Override
    public void close() {
        for (Listener listener : listeners) {
            Sockets.close(listener.socket());
        }
    }

    private Congestion congestion() {
        return Objects.requireNonNull(congestion);
    }

    private Settings settings() {
        return Objects.requireNonNull(settings);
    }
}
