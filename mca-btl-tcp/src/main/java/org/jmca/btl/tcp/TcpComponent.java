package org.jmca.btl.tcp;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jmca.btl.tcp.address.Interfaces;
import org.jmca.btl.tcp.address.LocalAddress;
import org.jmca.btl.tcp.address.PortRange;
import org.jmca.btl.tcp.connect.AddressBook;
import org.jmca.btl.tcp.connect.Handshake;
import org.jmca.btl.tcp.connect.Listener;
import org.jmca.btl.tcp.connect.TcpContext;
import org.jmca.btl.tcp.socket.SocketError;
import org.jmca.btl.tcp.socket.SocketPoller;
import org.jmca.component.AbstractComponent;
import org.jmca.component.Context;
import org.jmca.component.Declined;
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
import org.jmca.spi.pmi.ListenPolicy;
import org.jspecify.annotations.Nullable;

/** btl/tcp: reaches any PE over IPv4 or IPv6. */
public final class TcpComponent extends AbstractComponent<Transport> implements ListenPolicy {
    private final List<Listener> listeners = new ArrayList<>();
    private @Nullable Settings settings;
    private @Nullable Arena arena;
    private @Nullable SocketPoller poller;
    private @Nullable TcpTransport transport;

    /** For {@link java.util.ServiceLoader}. */
    public TcpComponent() {
        super(Transport.FRAMEWORK, "tcp", 10);
    }

    @Override
    public void register(Registrar registrar) {
        settings = Settings.declare(registrar);
    }

    @Override
    public void open(Context context) throws Declined {
        Card card = context.get(Card.class);
        List<LocalAddress> addresses = addresses(card.singleMachine(), context.log());
        arena = Arena.ofShared();
        try {
            poller = new SocketPoller(arena);
        } catch (SocketError e) {
            throw new Declined("cannot watch sockets: " + e.getMessage());
        }
        if (card.nPes() > 1) {
            listen(addresses, context.log());
            AddressBook.publish(card, listeners);
        }
    }

    @Override
    public List<InetAddress> addresses(Log log) throws Declined {
        return addresses(false, log).stream().map(LocalAddress::ip).toList();
    }

    @Override
    public int firstPort() {
        return settings().ports().first();
    }

    @Override
    public int lastPort() {
        return settings().ports().last();
    }

    private List<LocalAddress> addresses(boolean singleMachine, Log log) throws Declined {
        boolean includes = !settings().include().isEmpty();
        boolean excludes = !settings().exclude().isEmpty();
        if (singleMachine && !includes && !excludes) {
            return List.of(LocalAddress.loopback());
        }
        try {
            return Interfaces.choose(
                    LocalAddress.scan(), settings().include(), settings().exclude(), singleMachine, log);
        } catch (IOException e) {
            throw new Declined("cannot list the network interfaces: " + e.getMessage());
        }
    }

    private void listen(List<LocalAddress> addresses, Log log) throws Declined {
        PortRange ports = settings().ports();
        List<String> failures = new ArrayList<>();
        for (LocalAddress address : addresses) {
            try {
                Listener listener = Listener.open(address, ports, settings().socketOptions());
                listeners.add(listener);
                if (log.enabled(Log.INFO)) {
                    log.log(Log.INFO, "listening on " + listener.address() + " (" + address.interfaceName() + ")");
                }
            } catch (SocketError e) {
                if (e.isShortage()) {
                    throw new Declined("cannot listen on " + address + ": " + e.getMessage());
                }
                failures.add("cannot listen on " + address + ": " + e.getMessage());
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
        var shared = new TcpContext(
                job,
                new AddressBook(context.get(JobMap.class), job.myPe(), listeners),
                new Handshake(job),
                Objects.requireNonNull(poller),
                settings().socketOptions(),
                context.log());
        var path = new DataPath(
                settings(),
                Objects.requireNonNull(arena),
                new FlushQueue(context.get(Progress.class)),
                context.get(Receiver.class));
        transport = new TcpTransport(shared, listeners, path);
        return transport;
    }

    @Override
    public boolean endsWithProcess() {
        return true;
    }

    @Override
    public void fini() {
        Objects.requireNonNull(transport).close();
    }

    @Override
    public void close() {
        for (Listener listener : listeners) {
            listener.socket().close();
        }
        if (poller != null) {
            poller.close();
        }
        if (arena != null) {
            arena.close();
            arena = null;
        }
    }

    private Settings settings() {
        return Objects.requireNonNull(settings);
    }
}
