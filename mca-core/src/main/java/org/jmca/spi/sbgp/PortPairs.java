package org.jmca.spi.sbgp;

import java.util.List;

/** The subgroupers' decision on RDMA ports, which core hands to the transports. */
@FunctionalInterface
public interface PortPairs {
    /** The pairs that join this PE to that one, best first; that PE has the same pairs, mirrored, in the same order. */
    List<PortPair> to(int pe);
}
