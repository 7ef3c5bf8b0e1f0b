package org.jmca.cli.launch;

import java.util.ArrayList;
import java.util.List;

/**
 * Shortens the JIT's work on the message path. PEs fill the cores, so a compiler thread takes its time from one of them,
 * and all that wait for that PE lose it too. None of this touches the application's own code.
 */
final class JitHints {
    /** Compiled once and called, not copied into every caller. They end in a system call or a copy, so lose little. */
    private static final List<String> NOT_INLINED = List.of(
            "org.jmca.core.progress.Poller::run*",
            "org.jmca.core.progress.ProgressEngine::pollAndPause",
            "org.jmca.core.net.Switchboard::receive",
            "org.jmca.btl.tcp.*::*",
            "org.jmca.bcol.iboffload.*::*",
            "org.jmca.spi.bcol.Reducer::*",
            "sun.nio.ch.SocketChannelImpl::read",
            "sun.nio.ch.SocketChannelImpl::write",
            "sun.nio.ch.SelectorImpl::lockAndDoSelect",
            "jdk.internal.foreign.SegmentBulkOperations::copy");

    /** Run a few times for each megabyte, so with the usual thresholds they would stay slow for gigabytes. */
    private static final List<String> COMPILED_EARLY = List.of(
            "org.jmca.btl.*",
            "org.jmca.bcol.*",
            "org.jmca.spml.*",
            "org.jmca.spi.bcol.*",
            "org.jmca.core.team.*",
            "org.jmca.core.net.*",
            "sun.nio.ch.*",
            "jdk.internal.foreign.SegmentBulkOperations");

    private JitHints() {}

    static List<String> options() {
        List<String> options = new ArrayList<>(List.of("-XX:CompileCommand=quiet"));
        for (String methods : NOT_INLINED) {
            options.add("-XX:CompileCommand=dontinline," + methods);
        }
        for (String classes : COMPILED_EARLY) {
            options.add("-XX:CompileCommand=CompileThresholdScaling," + classes + "::*,0.05");
        }
        return options;
    }
}
