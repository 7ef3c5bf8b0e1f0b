package org.jmca.core.os;

import java.io.IOException;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Refuses a new team before this process runs out of the mappings and descriptors that teams take on first use. */
public final class TeamLimits {
    /** Reading the list of mappings is slow, so it is read at least this often, and more only near the limit. */
    private static final long MOST_UNCHECKED = 1024;

    private final ProcessLimits limits;
    private long unchecked;

    public TeamLimits(ProcessLimits limits) {
        this.limits = limits;
    }

    /**
     * Says why there is no room for one more team, as the rest of a sentence about this PE, or returns null.
     *
     * @param unused counts the open teams that have yet to take their mapping
     */
    public synchronized @Nullable String objection(LongSupplier unused) {
        if (unchecked > 0) {
            unchecked--;
            return limits.descriptorObjection(1);
        }
        long needed = unused.getAsLong() + 1;
        String objection = limits.objection(needed, 1);
        try {
            // A team of several levels may take several mappings, and arrays take theirs meanwhile.
            unchecked = objection == null ? Math.min(MOST_UNCHECKED, (limits.freeMappings() - needed) / 4) : 0;
        } catch (IOException e) {
            unchecked = 0; // The next team's check says what cannot be read.
        }
        return objection;
    }
}
