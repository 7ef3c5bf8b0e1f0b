package org.jmca.bcol.iboffload.flow;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The memory that a message is sent from, or that an early message waits in. Its last reference returns it. */
public final class Fragment {
    /** Whose memory it is. */
    public enum Owner {
        /** Nobody's: there is none. The one dummy is shared and never freed. */
        DUMMY,
        /** A queue's free list's. */
        POOL,
        /** The caller's: only the descriptor belongs to a free list. */
        CALLER
    }

    public final Owner owner;
    private final @Nullable FreeList home;
    private int references;

    public MemorySegment memory;

    /** Where in its message the contents belong, and how long they are: 0 before it is filled. */
    public long position;

    public int length;

    /** The step that an early message belongs to, and the call that its sender labelled it with. */
    public long step;

    public long label;

    /** How many of its references are a transport's. */
    public int loans;

    public Fragment(Owner owner, @Nullable FreeList home, MemorySegment memory) {
        this.owner = owner;
        this.home = home;
        this.memory = memory;
    }

    public static Fragment dummy() {
        return new Fragment(Owner.DUMMY, null, MemorySegment.NULL);
    }

    public Fragment retain() {
        references++;
        return this;
    }

    public void release() {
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
