package org.jmca.bcol.iboffload.flow;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jmca.bcol.iboffload.config.Settings;

/** Fragments of one size, made when they are first needed. */
public final class FreeList {
    private static final int ALIGNMENT = 64;

    private final Settings settings;
    private final Arena arena;
    private final int capacity;
    private final ArrayDeque<Fragment> free = new ArrayDeque<>();
    private int made;

    /** With a capacity of 0, the fragments are descriptors for the caller's memory. */
    public FreeList(Settings settings, Arena arena, int capacity) {
        this.arena = arena;
        this.settings = settings;
        this.capacity = capacity;
    }

    /** Whether that many more can be taken within the limit. */
    public boolean hasRoomFor(int count) {
        return count == 0 || inUse() + count <= settings.freeListMax;
    }

    /**
     * Returns a fragment with one reference, also past the limit. Early messages and a group's only task list need
     * that: if they waited for another group's fragments, two PEs could wait for each other. Credits bound them.
     */
    public Fragment take() {
        if (free.isEmpty()) {
            grow();
        }
        return free.pop().retain();
    }

    public void giveBack(Fragment fragment) {
        free.push(fragment);
    }

    public int inUse() {
        return made - free.size();
    }

    public int made() {
        return made;
    }

    private void grow() {
        int wanted = made == 0 && settings.freeListNum > 0 ? settings.freeListNum : settings.freeListInc;
        for (int count = Math.max(1, Math.min(wanted, settings.freeListMax - made)); count > 0; count--) {
            free.push(
                    capacity == 0
                            ? new Fragment(Fragment.Owner.CALLER, this, MemorySegment.NULL)
                            : new Fragment(Fragment.Owner.POOL, this, arena.allocate(capacity, ALIGNMENT)));
            made++;
        }
    }
}
