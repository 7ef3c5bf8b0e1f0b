package org.jmca.bcol.iboffload;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The memory that a message is sent from, or that an early message waits in. Its last reference returns it. */
final class Fragment {
    /** Whose memory it is. */
    enum Owner {
        /** Nobody's: there is none. The one dummy is shared and never freed. */
        DUMMY,
        /** A queue's free list's. */
        POOL,
        /** The caller's: only the descriptor belongs to a free list. */
        CALLER
    }

    final Owner owner;
    private final @Nullable FreeList home;
    private int references;

    MemorySegment memory;

    /** Where in its message the contents belong, and how long they are: 0 before it is filled. */
    long position;

    int length;

    /** The step that an early message belongs to. */
    long step;

    /** How many of its references are a transport's. */
    int loans;

    Fragment(Owner owner, @Nullable FreeList home, MemorySegment memory) {
        this.owner = owner;
        this.home = home;
        this.memory = memory;
    }

    static Fragment dummy() {
        return new Fragment(Owner.DUMMY, null, MemorySegment.NULL);
    }

    Fragment retain() {
        references++;
        return this;
    }

    void release() {
        if (references == 0) {
            throw new IllegalStateException("a fragment was released once too often");
        }
        if (--references == 0 && home != null) {
            length = 0;
            if (owner == Owner.CALLER) {
                memory = MemorySegment.NULL;
            }
            home.giveBack(this);
        }
    }
}
