package org.jmca.amo.ucp;

import org.jmca.spi.btl.Completion;
import org.jmca.spi.job.LocalBuffer;
import org.jmca.spi.protocol.CreditWindow;
import org.jmca.spi.protocol.Request;
import org.jspecify.annotations.Nullable;

/** The request of a fetching atomic, or of one piece of a run of them. */
final class Fetch extends Request {
    private final Completion store = this::store;

    private LocalBuffer previous = LocalBuffer.EMPTY;
    private long index;
    private @Nullable CreditWindow window;
    private int credit;

    /** Returns the completion for an adapter's atomic whose old value goes to an element of the caller's. */
    Completion storing(LocalBuffer destination, long at) {
        previous = destination;
        index = at;
        return store;
    }

    void refundAtEnd(CreditWindow lender, int amount) {
        window = lender;
        credit = amount;
    }

    @Override
    protected void ended(@Nullable String refusal) {
        previous = LocalBuffer.EMPTY;
        if (window != null) {
            window.refund(credit);
            window = null;
        }
    }

    private void store(long old) {
        try {
            if (!isAbandoned()) {
                previous.set(index, old);
            }
        } catch (IllegalStateException freed) {
            onRefused("the destination of " + this + " was freed before it was complete");
            return;
        }
        complete(old);
    }
}
