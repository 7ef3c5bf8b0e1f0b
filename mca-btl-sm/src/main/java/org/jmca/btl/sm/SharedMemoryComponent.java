package org.jmca.btl.sm;

import java.io.IOException;
import java.util.Objects;
import org.jmca.component.AbstractComponent;
import org.jmca.component.Context;
import org.jmca.component.Declined;
import org.jmca.component.InitContext;
import org.jmca.component.Registrar;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Card;
import org.jspecify.annotations.Nullable;

/** btl/sm: reaches the PEs of this host by mapping their memory. */
public final class SharedMemoryComponent extends AbstractComponent<Transport> {
    private static final int AUTOMATIC = 0;
    private static final int SMALLEST_RING = 4 << 10;
    private static final int INBOX_BUDGET = 8 << 20;

    private int ringSize;
    private @Nullable Inbox inbox;
    private @Nullable SharedMemoryTransport transport;

    /** For {@link java.util.ServiceLoader}. */
    public SharedMemoryComponent() {
        super(Transport.FRAMEWORK, "sm", 100);
    }

    @Override
    public void register(Registrar registrar) {
        ringSize = registrar
                .size("ring_size", AUTOMATIC, AUTOMATIC, 64 << 20)
                .map(SharedMemoryComponent::checkRingSize)
                .level(5)
                .jobWide()
                .declare("Room for the messages from one PE to another: 4KiB or more. With 0 it is 8MiB divided by the"
                        + " number of PEs, but from 128KiB to 512KiB.");
    }

    private static int checkRingSize(long size) {
        if (size != AUTOMATIC && size < SMALLEST_RING) {
            throw new IllegalArgumentException("give 4KiB or more, or 0 for a size that suits the job");
        }
        return (int) size;
    }

    /** A long ring speeds long transfers up by a third, but all rings together grow with the square of the PEs. */
    private int ringCapacity(int nPes) {
        int size = ringSize == AUTOMATIC ? Math.clamp(INBOX_BUDGET / nPes, 128 << 10, 512 << 10) : ringSize;
        return size & -Inbox.SPACING;
    }

    @Override
    public void open(Context context) throws Declined {
        Card card = context.get(Card.class);
        try {
            inbox = Inbox.create(new Inbox.Shape(card.nPes(), ringCapacity(card.nPes())));
            Cards.fill(card, inbox.handle());
        } catch (IOException e) {
            throw new Declined("it needs memfd_create and /proc: " + e.getMessage());
        }
    }

    @Override
    public Transport init(InitContext<Transport> context) {
        transport = new SharedMemoryTransport(Objects.requireNonNull(inbox), context);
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
        if (inbox != null) {
            inbox.markClosed();
            inbox.close();
        }
    }
}
