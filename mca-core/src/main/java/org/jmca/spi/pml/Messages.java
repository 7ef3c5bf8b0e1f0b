package org.jmca.spi.pml;

import java.util.function.LongPredicate;
import org.jmca.component.Framework;

/** The module of a pml component. */
public interface Messages {
    /** The pml framework. */
    Framework<Messages> FRAMEWORK = new Framework<>("pml", Messages.class, Framework.Choice.ONE, true);

    /** The source or tag of a receive that takes any. */
    int ANY = -1;

    /**
     * How a space buffers the messages for which no receive is posted. A send that fits ends without a receive. One
     * that does not is <em>held back</em>: its data stays with the sender until it is received, or fits.
     *
     * @param bytes how much of one sender's data may wait at one receiver
     * @param admitsOneLarger whether a message larger than that fits too, while nothing else of its sender's waits
     */
    record Limit(long bytes, boolean admitsOneLarger) {}

    /**
     * Opens a space during start-up. Every PE opens it with the same name and limit.
     *
     * @param mayBeOpen whether a context may still get receives here; if not, its messages are dropped. It is quick,
     *     and takes no lock.
     */
    MessageSpace open(String name, Limit limit, LongPredicate mayBeOpen);
}
