package org.jmca.btl.sm;

import java.io.IOException;
import java.util.Objects;
import org.jmca.component.Component;
import org.jmca.component.Context;
import org.jmca.component.Declined;
import org.jmca.component.Framework;
import org.jmca.component.InitContext;
import org.jmca.component.Registrar;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Card;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.JobMap;
import org.jspecify.annotations.Nullable;

/** btl/sm: reaches the PEs of this host by mapping their memory. */
public final class SharedMemoryComponent implements Component<Transport> {
    private int ringCapacity;
    private @Nullable Inbox inbox;
    private @Nullable SharedMemoryTransport transport;

    @Override
    public Framework<Transport> framework() {
        return Transport.FRAMEWORK;
    }

    @Override
    public String name() {
        return "sm";
    }

    @Override
    public int defaultPriority() {
        return 100;
    }

    @Override
    public void register(Registrar registrar) {
        long size = registrar
                .size("ring_size", 128 << 10, 4 << 10, 64 << 20)
                .level(5)
                .jobWide()
                .declare("Room for the messages from one PE to another. A message carries up to a quarter of it.");
        ringCapacity = (int) size & -Inbox.SPACING;
    }

    @Override
    public void open(Context context) throws Declined {
        Card card = context.get(Card.class);
        try {
            inbox = Inbox.create(new Inbox.Shape(card.nPes(), ringCapacity));
            Cards.fill(card, inbox.handle());
        } catch (IOException e) {
            throw new Declined("it needs memfd_create and /proc: " + e.getMessage());
        }
    }

    @Override
    public Transport init(InitContext<Transport> context) {
        transport = new SharedMemoryTransport(
                Objects.requireNonNull(inbox),
                context.get(Job.class),
                context.get(JobMap.class),
                context.get(Receiver.class),
                context.log());
        return transport;
    }

    @Override
    public void fini() {
        Objects.requireNonNull(transport).close();
    }

    @Override
    public void close() {
        if (inbox != null) {
            inbox.markClosed();
            inbox.close();
        }
    }
}
