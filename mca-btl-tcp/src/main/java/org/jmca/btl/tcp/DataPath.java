package org.jmca.btl.tcp;

import java.lang.foreign.Arena;
import org.jmca.spi.btl.Receiver;

/**
 * What all connections of one PE share for moving frames.
 *
 * @param arena holds their buffers, and is closed after them
 */
record DataPath(Settings settings, Arena arena, FlushQueue flushQueue, Receiver receiver) {}
