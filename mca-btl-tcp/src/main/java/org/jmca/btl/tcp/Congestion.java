package org.jmca.btl.tcp;

import java.io.FileInputStream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.Locale;

/**
 * Chooses the sockets' congestion control. BBR paces packets at the rate that it has seen lately, and after the pauses
 * between a job's bursts that is far less than the path can take.
 */
final class Congestion {
    static final String AUTO = "auto";
    static final String SYSTEM = "system";

    private static final String DEFAULT_FILE = "/proc/sys/net/ipv4/tcp_congestion_control";
    /** The one that the kernel always has, and lets every user choose. */
    private static final String RENO = "reno";

    private static final int TCP_CONGESTION = 13;

    private final String name;
    private final Descriptors descriptors;

    Congestion(String setting, Descriptors descriptors) {
        this.name = !setting.equals(AUTO) ? setting : systemPaces() ? RENO : SYSTEM;
        this.descriptors = descriptors;
    }

    /** Converts the parameter. Only trying a name tells whether the kernel has it, and lets this user choose it. */
    static String parse(String text) {
        String setting = text.toLowerCase(Locale.ROOT);
        if (!setting.equals(AUTO) && !setting.equals(SYSTEM)) {
            try (SocketChannel trial = SocketChannel.open()) {
                new Congestion(setting, new Descriptors()).apply(trial);
            } catch (IOException e) {
                throw new IllegalArgumentException(Sockets.describe(e) + "; use auto, system, or one that `sysctl"
                        + " net.ipv4.tcp_allowed_congestion_control` lists");
            }
        }
        return setting;
    }

    private static boolean systemPaces() {
        try (var file = new FileInputStream(DEFAULT_FILE)) {
            return new String(file.readAllBytes(), StandardCharsets.US_ASCII).startsWith("bbr");
        } catch (IOException hidden) {
            return false;
        }
    }

    /** For a socket that is not connected yet: one that has ever had BBR stays paced. Accepted sockets inherit it. */
    void apply(NetworkChannel socket) throws IOException {
        if (name.equals(SYSTEM)) {
            return;
        }
        Block state = Syscall.newState();
        int descriptor = descriptors.of(socket);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment text = arena.allocateFrom(name);
            long result = Syscall.SETSOCKOPT.call(
                    state, descriptor, Syscall.IPPROTO_TCP, TCP_CONGESTION, text.address(), text.byteSize());
            if ((int) result != 0) {
                throw new IOException("the kernel refuses the congestion control " + name);
            }
        }
    }
}
