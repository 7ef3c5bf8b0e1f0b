package org.jmca.cli.launch;

import java.util.ArrayList;
import java.util.List;

/**
 * Shortens the JIT's work on the message path. PEs fill the cores, so a compiler thread takes its time from one of them,
 * and all that wait for that PE lose it too. None of this touches the application's own code.
 */
final class JitHints {
    /**
     * Compiled once and called, not copied into every caller. The list cuts the path into parts that take some
     * milliseconds each, so that a branch which is taken for the first time has only its own part compiled again.
     */
    static final List<String> NOT_INLINED = List.of(
            "org.jmca.core.progress.ProgressEngine::pollAndPause",
            "org.jmca.core.progress.Poller::run",
            "org.jmca.core.net.Switchboard::receive",
            "org.jmca.core.net.Switchboard::landing",
            "org.jmca.btl.tcp.TcpTransport::poll",
            "org.jmca.btl.tcp.Poller::select",
            "org.jmca.btl.tcp.Link::flush",
            "org.jmca.btl.tcp.Link::settle",
            "org.jmca.btl.tcp.Sender::try*",
            "org.jmca.btl.tcp.Sender::write",
            "org.jmca.btl.tcp.FrameQueue::try*",
            "org.jmca.btl.tcp.FrameQueue::putHeader",
            "org.jmca.btl.tcp.FrameQueue::writeThroughLoan",
            "org.jmca.btl.tcp.FrameReader::read",
            "org.jmca.btl.tcp.FrameReader::deliver",
            "org.jmca.btl.tcp.FrameReader::startLanding",
            "org.jmca.btl.tcp.FrameReader::land*",
            "org.jmca.btl.tcp.Syscall::call",
            "org.jmca.bcol.iboffload.OffloadGroup::*",
            "org.jmca.bcol.iboffload.Engine::*",
            "org.jmca.bcol.iboffload.Request::*",
            "org.jmca.bcol.iboffload.Worker::*",
            "org.jmca.bcol.iboffload.TaskList::tryPost",
            "org.jmca.bcol.iboffload.TaskList::start",
            "org.jmca.bcol.iboffload.TaskList::sendReadiness",
            "org.jmca.bcol.iboffload.TaskList::clear",
            "org.jmca.bcol.iboffload.Envelopes::*",
            "org.jmca.bcol.iboffload.Exchanges::*",
            "org.jmca.bcol.iboffload.Blocks::*",
            "org.jmca.bcol.iboffload.Circulant::*",
            "org.jmca.bcol.iboffload.Plan::send",
            "org.jmca.bcol.iboffload.Plan::receive",
            "org.jmca.spi.bcol.Reducer::*",
            "sun.nio.ch.SocketChannelImpl::read",
            "sun.nio.ch.SocketChannelImpl::write",
            "sun.nio.ch.SelectorImpl::lockAndDoSelect",
            "jdk.internal.foreign.SegmentBulkOperations::copy");

    /**
     * Run a few times for each megabyte, so with the usual thresholds the JIT would be at them for gigabytes. The system
     * calls' path is not listed: compiled before the JDK's methods that it calls have a profile, it never gets them
     * inlined, which costs a round trip over TCP a tenth.
     */
    static final List<String> COMPILED_EARLY = List.of(
            "org.jmca.bcol.iboffload.Engine::*",
            "org.jmca.bcol.iboffload.Request::*",
            "org.jmca.bcol.iboffload.Worker::*",
            "org.jmca.bcol.iboffload.TaskList::*",
            "org.jmca.bcol.iboffload.Link::*",
            "org.jmca.bcol.iboffload.Fragment::*",
            "org.jmca.bcol.iboffload.Envelopes::*",
            "org.jmca.bcol.iboffload.Exchanges::*",
            "org.jmca.core.net.Switchboard::landing",
            "org.jmca.btl.tcp.Sender::tryLend",
            "org.jmca.btl.tcp.Loans::*",
            "org.jmca.btl.tcp.HeapFiles::*",
            "org.jmca.btl.tcp.Link::flush",
            "org.jmca.btl.tcp.Link::settle",
            "org.jmca.btl.tcp.FrameQueue::tryBorrow",
            "org.jmca.btl.tcp.FrameQueue::writeThroughLoan",
            "org.jmca.btl.tcp.FrameReader::startLanding",
            "org.jmca.btl.tcp.FrameReader::land*",
            "org.jmca.btl.tcp.FrameReader::deliver*",
            "org.jmca.btl.tcp.FrameReader::makeRoom",
            "sun.nio.ch.SocketChannelImpl::*",
            "sun.nio.ch.IOUtil::*");

    private JitHints() {}

    static List<String> options() {
        List<String> options = new ArrayList<>(List.of("-XX:CompileCommand=quiet"));
        for (String methods : NOT_INLINED) {
            options.add("-XX:CompileCommand=dontinline," + methods);
        }
        for (String methods : COMPILED_EARLY) {
            options.add("-XX:CompileCommand=CompileThresholdScaling," + methods + ",0.04");
        }
        return options;
    }
}
