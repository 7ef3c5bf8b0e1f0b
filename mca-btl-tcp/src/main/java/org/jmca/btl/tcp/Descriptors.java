package org.jmca.btl.tcp;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPIDLE;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPINTERVAL;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.NetworkChannel;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Finds a socket's file descriptor, which NIO does not tell. For a moment it gives the socket two random keepalive times
 * of several hours, and looks for the descriptor that has both.
 */
final class Descriptors {
    private static final int NATIVE_KEEPIDLE = 4;
    private static final int NATIVE_KEEPINTVL = 5;
    private static final int LONGEST_SECONDS = Short.MAX_VALUE;
    private static final int FARTHEST = 1 << 20;

    private int last;

    synchronized int of(NetworkChannel socket) throws IOException {
        int idle = socket.getOption(TCP_KEEPIDLE);
        int interval = socket.getOption(TCP_KEEPINTERVAL);
        int idleMark = newMark();
        int intervalMark = newMark();
        socket.setOption(TCP_KEEPIDLE, idleMark).setOption(TCP_KEEPINTERVAL, intervalMark);
        last = search(idleMark, intervalMark);
        socket.setOption(TCP_KEEPIDLE, idle).setOption(TCP_KEEPINTERVAL, interval);
        return last;
    }

    private static int newMark() {
        return ThreadLocalRandom.current().nextInt(LONGEST_SECONDS / 4, LONGEST_SECONDS);
    }

    /** Goes outwards from the last find, since the kernel hands out the lowest free number. */
    private int search(int idle, int interval) throws IOException {
        Block state = Syscall.newState();
        MemorySegment answer = Arena.ofAuto().allocate(JAVA_INT, 2);
        for (int step = 0; step < 2 * FARTHEST; step++) {
            int candidate = last + (step % 2 == 0 ? step / 2 : -1 - step / 2);
            if (option(candidate, NATIVE_KEEPIDLE, answer, state) == idle
                    && option(candidate, NATIVE_KEEPINTVL, answer, state) == interval) {
                return candidate;
            }
        }
        throw new IOException("its socket is not among this process's descriptors");
    }

    /** Returns a TCP option, or -1 for any other descriptor. The answer has room for a value and its size. */
    private static int option(int descriptor, int name, MemorySegment answer, Block state) {
        answer.set(JAVA_INT, Integer.BYTES, Integer.BYTES);
        long size = answer.address() + Integer.BYTES;
        long result = Syscall.GETSOCKOPT.call(state, descriptor, Syscall.IPPROTO_TCP, name, answer.address(), size);
        return (int) result == 0 ? answer.get(JAVA_INT, 0) : -1;
    }
}
