package org.jmca.btl.verbs.device;

import static org.jmca.btl.verbs.ffi.Abi.*;

import java.lang.foreign.MemorySegment;
import org.jmca.btl.verbs.ffi.Constants;

/**
 * What a device says that it can do.
 *
 * @param responderDepth how many reads and atomics a queue pair can be the target of at once
 * @param initiatorDepth how many it can have under way
 * @param atomics an {@code ibv_atomic_cap}
 */
public record Limits(
        int ports,
        long regionSize,

        int queueDepth,
        int completions,
        int sharedReceives,
        int responderDepth,
        int initiatorDepth,
        int atomics) {
    /** More would only tie up the adapter's resources. */
    private static final int ENOUGH_READS = 16;

    public static Limits of(MemorySegment device) {
        long regionSize = DEVICE_ATTR_MAX_MR_SIZE.get(device);
        return new Limits(
                DEVICE_ATTR_PHYS_PORT_CNT.getInt(device),
                regionSize < 0 ? Long.MAX_VALUE : regionSize,
                DEVICE_ATTR_MAX_QP_WR.getInt(device),
                DEVICE_ATTR_MAX_CQE.getInt(device),
                DEVICE_ATTR_MAX_SRQ.get(device) == 0 ? 0 : DEVICE_ATTR_MAX_SRQ_WR.getInt(device),
                Math.min(DEVICE_ATTR_MAX_QP_RD_ATOM.getInt(device), ENOUGH_READS),
                Math.min(DEVICE_ATTR_MAX_QP_INIT_RD_ATOM.getInt(device), ENOUGH_READS),
                DEVICE_ATTR_ATOMIC_CAP.getInt(device));
    }

    public boolean hasAtomics() {
        return atomics != Constants.IBV_ATOMIC_NONE;
    }
}
