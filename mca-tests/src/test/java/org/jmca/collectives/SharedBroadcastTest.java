package org.jmca.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.jmca.shmem.ByteArray;
import org.jmca.shmem.Span;
import org.jmca.shmem.Team;
import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

/** Inside a host, the root of a large broadcast copies part of it, but only between symmetric arrays. */
@Test(timeOut = 120_000)
public class SharedBroadcastTest {
    private static final int PES = 3;
    private static final int ROOM = 400_000;
    private static final int[] LENGTHS = {16_383, 16_384, 16_385, 300_007};

    public void everyByteArrivesForEveryMixOfSpans() {
        TestJob.of(PES).run(shmem -> {
            ByteArray symmetric = shmem.allocateBytes(ROOM);
            Span<byte[]> plain = Span.of(new byte[ROOM]);
            for (int mix = 0; mix < 1 << PES; mix++) {
                Span<byte[]> room = (mix >> shmem.myPe() & 1) == 0 ? symmetric : plain;
                for (int root = 0; root < PES; root++) {
                    for (int length : LENGTHS) {
                        check(shmem.world(), shmem.myPe(), room, root, length);
                    }
                }
            }
        });
    }

    /** Each member's block starts at another offset, and the bytes around it must stay. */
    private static void check(Team team, int me, Span<byte[]> room, int root, int length) {
        byte[] expected = noise(me);
        room.copyFrom(Span.of(expected));
        team.broadcast(room.slice(offset(me), length), root);
        System.arraycopy(noise(root), offset(root), expected, offset(me), length);
        assertThat(Span.of(expected).segment().mismatch(room.segment()))
                .as("the first wrong byte on PE %d, of %d from root %d", me, length, root)
                .isEqualTo(-1);
    }

    private static int offset(int pe) {
        return 1 + 37 * pe;
    }

    private static byte[] noise(int pe) {
        byte[] bytes = new byte[ROOM];
        new Random(pe).nextBytes(bytes);
        return bytes;
    }
}
