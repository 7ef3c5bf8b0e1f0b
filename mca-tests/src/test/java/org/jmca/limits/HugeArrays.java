package org.jmca.limits;

import java.lang.foreign.ValueLayout;
import org.jmca.shmem.ByteArray;
import org.jmca.shmem.Op;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Span;

/** Moves an array of more than 4 GiB between two PEs in single calls, and checks marks around 2 GiB and 4 GiB. */
public final class HugeArrays {
    private static final long LENGTH = (1L << 32) + 4099;
    private static final long[] MARKS = {0, (1L << 31) - 1, 1L << 31, (1L << 32) - 1, 1L << 32, LENGTH - 1};

    private HugeArrays() {}

    public static void main(String[] args) {
        Shmem.run(shmem -> {
            ByteArray array = shmem.allocateBytes(LENGTH);
            boolean first = shmem.myPe() == 0;

            mark(shmem, array, first ? 10 : 0);
            if (first) {
                array.on(1).put(0, array);
            }
            shmem.barrier();
            expect(array, 10, 1, "put");

            mark(shmem, array, first ? 0 : 20);
            if (first) {
                array.on(1).get(0, array);
                array.on(1).put(LENGTH - 1, array.on(1).get(LENGTH - 1));
            }
            shmem.barrier();
            expect(array, 20, 1, "get");

            mark(shmem, array, first ? 0 : 30);
            shmem.world().broadcast(array, 1);
            expect(array, 30, 1, "broadcast");

            shmem.world().allReduce(array, array, Op.SUM);
            expect(array, 30, 2, "allReduce");
            intIndices(array);
            array.free();
            System.out.println("ok");
        });
    }

    /** The buffer behind the int forms ends just short of 2 GiB. */
    private static void intIndices(ByteArray array) {
        for (int back = 0; back < 32; back++) {
            int index = Integer.MAX_VALUE - back;
            array.set(index, (byte) (back + 1));
            if (array.get(index) != back + 1 || array.get((long) index) != back + 1) {
                throw new AssertionError("the int forms miss index " + index);
            }
        }
    }

    private static void mark(Shmem shmem, ByteArray array, int base) {
        shmem.barrier();
        for (int i = 0; i < MARKS.length; i++) {
            array.set(MARKS[i], (byte) (base + i));
        }
        shmem.barrier();
    }

    private static void expect(Span<byte[]> array, int base, int factor, String what) {
        for (int i = 0; i < MARKS.length; i++) {
            byte found = array.segment().get(ValueLayout.JAVA_BYTE, MARKS[i]);
            if (found != factor * (base + i)) {
                throw new AssertionError(what + " left " + found + " at index " + MARKS[i]);
            }
        }
    }
}
