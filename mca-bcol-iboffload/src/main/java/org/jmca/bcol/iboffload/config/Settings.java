package org.jmca.bcol.iboffload.config;

import org.jmca.component.Registrar;

/** The component's parameters. */
public final class Settings {
    /** What an algorithm parameter may name. Each parameter takes the constants of one of these enums. */
    public enum Barrier {
        RECURSIVE_DOUBLING,
        K_NOMIAL,
        FAN_IN_OUT
    }

    public enum Broadcast {
        AUTO,
        K_NOMIAL,
        SCATTER_ALLGATHER
    }

    public enum AllReduce {
        AUTO,
        RECURSIVE_DOUBLING,
        REDUCE_SCATTER_ALLGATHER
    }

    public enum Reduce {
        AUTO,
        K_NOMIAL,
        REDUCE_SCATTER_GATHER
    }

    public enum Scan {
        AUTO,
        RECURSIVE_DOUBLING,
        CHAIN
    }

    public enum Gather {
        AUTO,
        K_NOMIAL,
        DIRECT
    }

    public enum AllToAll {
        AUTO,
        BRUCK,
        PAIRWISE
    }

    /** Credits travel in 16 bits. */
    private static final int MAX_CREDITS = 1024;

    public final Barrier barrier;
    public final Broadcast broadcast;
    public final AllReduce allReduce;
    public final Reduce reduce;
    public final Scan scan;
    public final Gather gather;
    public final AllToAll allToAll;
    public final int radix;
    public final long largeSize;
    public final int eagerLimit;
    public final int credits;
    public final int segmentSize;
    public final int pipelineDepth;
    public final int maxFragment;
    public final boolean useUserBuffers;
    public final int freeListNum;
    public final int freeListMax;
    public final int freeListInc;

    public Settings(Registrar registrar) {
        barrier = algorithm(registrar, "barrier", Barrier.RECURSIVE_DOUBLING, "the exchange that opens a collective");
        broadcast = algorithm(registrar, "broadcast", Broadcast.AUTO, "broadcast");
        allReduce = algorithm(registrar, "allreduce", AllReduce.AUTO, "allReduce");
        reduce = algorithm(registrar, "reduce", Reduce.AUTO, "reduce");
        scan = algorithm(registrar, "scan", Scan.AUTO, "scan and exclusiveScan");
        gather = algorithm(registrar, "gather", Gather.AUTO, "gather and scatter");
        allToAll = algorithm(registrar, "alltoall", AllToAll.AUTO, "allToAll");
        radix = registrar
                .integer("k_nomial_radix", 4, 2, 64)
                .level(5)
                .jobWide()
                .declare("How many members meet in one round of a k-nomial algorithm, a fan-in or a fan-out.");
        largeSize = registrar
                .size("large_size", 32 << 10, 0, Long.MAX_VALUE)
                .level(5)
                .jobWide()
                .declare("Past this size, auto picks the algorithm that moves the fewest bytes, and up to it the one"
                        + " with the fewest rounds.");
        eagerLimit = words(registrar
                .size("eager_limit", 64 << 10, 8, 1 << 20)
                .level(5)
                .jobWide()
                .declare("The longest message that is sent without waiting until its receiver is ready for it."));
        credits = registrar
                .integer("credits", 8, 1, MAX_CREDITS)
                .level(6)
                .jobWide()
                .declare("How many messages a member may send ahead of their receiver, per group, peer and queue.");
        segmentSize = words(registrar
                .size("segment_size", 1 << 20, 8, 1 << 28)
                .level(5)
                .jobWide()
                .declare("Large data goes through an algorithm in segments of this size, which bounds its scratch"
                        + " memory."));
        pipelineDepth = registrar
                .integer("max_pipeline_depth", 4, 1, 1024)
                .level(6)
                .declare("How many task lists of a group may be posted at once.");
        maxFragment = words(registrar
                .size("max_frag_size", 512 << 10, 8, 1 << 26)
                .level(6)
                .declare("The longest piece of a large message. One that is packed has 256 KiB at most, and a transport"
                        + " may set a lower limit."));
        useUserBuffers = registrar
                .flag("can_use_user_buffers", true)
                .level(6)
                .declare("Whether transports may read and fill the caller's memory directly, instead of a copy.");
        freeListNum = registrar
                .integer("free_list_num", 4, 0, 1 << 16)
                .level(7)
                .declare("How many fragments a queue's free list gets when it is first used.");
        freeListMax = registrar
                .integer("free_list_max", 64, 1, Integer.MAX_VALUE)
                .level(7)
                .declare("With this many fragments of a queue in use, a group posts a task list only when it has no"
                        + " other.");
        freeListInc = registrar
                .integer("free_list_inc", 4, 1, 1 << 16)
                .level(7)
                .declare("By how many fragments an empty free list grows.");
    }

    private static <E extends Enum<E>> E algorithm(Registrar registrar, String name, E defaultValue, String of) {
        return registrar
                .choice(name + "_algorithm", defaultValue)
                .level(5)
                .jobWide()
                .declare("The algorithm of " + of + ".");
    }

    /** Rounds down to whole words, so that no element is ever cut in two. */
    private static int words(long bytes) {
        return (int) bytes & -Long.BYTES;
    }
}
