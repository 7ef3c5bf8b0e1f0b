package org.jmca.spml.ikrit;

import java.time.Duration;
import java.util.Objects;
import org.jmca.component.AbstractComponent;
import org.jmca.component.Context;
import org.jmca.component.Declined;
import org.jmca.component.InitContext;
import org.jmca.component.Registrar;
import org.jmca.spi.job.Card;
import org.jmca.spi.protocol.RequestPool;
import org.jmca.spi.spml.Transfers;
import org.jspecify.annotations.Nullable;

/** {@code spml/ikrit}: puts, gets and messages over mapped memory, RDMA or active messages. */
public final class IkritComponent extends AbstractComponent<Transfers> {
    private static final long MIB = 1 << 20;

    private @Nullable Settings settings;

    /** For {@link java.util.ServiceLoader}. */
    public IkritComponent() {
        super(Transfers.FRAMEWORK, "ikrit", 20);
    }

    @Override
    public void register(Registrar registrar) {
        settings = new Settings(
                registrar
                        .integer("np", 0, 0, Integer.MAX_VALUE)
                        .level(4)
                        .jobWide()
                        .declare("The smallest job that ikrit serves. It declines jobs with fewer PEs."),
                registrar
                        .integer("use_relays", -1, -1, Integer.MAX_VALUE)
                        .level(4)
                        .jobWide()
                        .declare("This many of a host's first PEs receive the puts from other hosts, and pass them on"
                                + " to its other PEs. 0 and -1 turn relays off."),
                poolSize(registrar),
                messageLimits(registrar));
        registrar.retired("shared_copy_size", "the caller of a put or get now always copies alone");
    }

    private static RequestPool.Size poolSize(Registrar registrar) {
        int initial = registrar
                .integer("free_list_num", 16, 0, RequestPool.MAX_SIZE)
                .level(6)
                .declare("How many requests the put pool and the get pool each start with, up to the maximum.");
        int max = registrar
                .integer("free_list_max", 1024, 1, RequestPool.MAX_SIZE)
                .level(6)
                .declare("How many requests each pool may grow to. A caller that finds none drives progress, unless"
                        + " its target has less than a sixteenth of them.");
        int step = registrar
                .integer("free_list_inc", 16, 1, RequestPool.MAX_SIZE)
                .level(6)
                .declare("How many requests an empty pool grows by.");
        return new RequestPool.Size(initial, step, max, "spml_ikrit_free_list_max");
    }

    private static Settings.MessageLimits messageLimits(Registrar registrar) {
        return new Settings.MessageLimits(
                registrar
                        .size("message_buffer", 4 * MIB, 1024, 1024 * MIB)
                        .jobWide()
                        .declare(
                                "How many bytes of one PE's messages may wait at another before send waits for receive."
                                        + " A message counts as at least 64 bytes, and one that is larger waits there alone."),
                registrar
                        .size("max_message", 64 * MIB, 0, 1024 * MIB)
                        .jobWide()
                        .declare("The longest payload that send accepts."),
                registrar
                        .duration("deadlock_timeout", Duration.ofSeconds(2), Duration.ofMillis(10), Duration.ofDays(1))
                        .level(4)
                        .declare(
                                "How long Shmem.send waits before it looks for PEs that wait in send for each other."));
    }

    @Override
    public void open(Context context) throws Declined {
        int nPes = context.get(Card.class).nPes();
        int smallest = Objects.requireNonNull(settings).smallestJob();
        if (nPes < smallest) {
            throw new Declined("the job's size, " + nPes + ", is below spml_ikrit_np=" + smallest);
        }
    }

    @Override
    public Transfers init(InitContext<Transfers> context) {
        return new Ikrit(context, Objects.requireNonNull(settings));
    }
}
