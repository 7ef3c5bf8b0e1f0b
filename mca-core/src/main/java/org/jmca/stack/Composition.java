package org.jmca.stack;

import java.util.List;
import org.jmca.component.select.FrameworkReport;
import org.jmca.spi.sbgp.Subgroup;
import org.jspecify.annotations.Nullable;

/**
 * What a running stack is made of, as one PE sees it. {@code shmem.module(Composition.class)} returns it.
 *
 * @param frameworks each component, and why it won or lost
 * @param peers every PE, in order
 * @param levels the levels of the world's collectives, lowest first
 */
public record Composition(List<FrameworkReport> frameworks, List<Peer> peers, List<Level> levels) {
    /** Copies the lists. */
    public Composition {
        frameworks = List.copyOf(frameworks);
        peers = List.copyOf(peers);
        levels = List.copyOf(levels);
    }

    /**
     * A PE of the job.
     *
     * @param pe its number
     * @param host the name of its host
     * @param transport the btl component that carries this PE's messages to it, or "self"
     */
    public record Peer(int pe, String host, String transport) {}

    /**
     * One level of a hierarchy.
     *
     * @param subgrouper the sbgp component that formed it
     * @param groups all its groups, this PE's or not
     * @param collectives the bcol component that runs this PE's group, or null if this PE is in none
     */
    public record Level(
            String subgrouper,
            List<Subgroup> groups,
            @Nullable String collectives) {
        /** Copies the groups. */
        public Level {
            groups = List.copyOf(groups);
        }
    }
}
