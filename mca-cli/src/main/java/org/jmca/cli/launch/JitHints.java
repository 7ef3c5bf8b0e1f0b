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
     * milliseconds each, so that a branch which is taken for the first time has only its own part compiled again. It
     * also keeps the routes by message out of a put or an atomic, which would grow too big to be inlined itself.
     */
    static final List<String> NOT_INLINED = List.of(
            "org.jmca.spml.ikrit.RemoteRoute::*",
            "org.jmca.amo.ucp.SoftwareAtomics$MessageRoute::*",
            "org.jmca.core.net.OrderBook::completeUnsettled",
            "org.jmca.core.progress.ProgressEngine::pollAndPause",
            "org.jmca.core.progress.Poller::run*",
            "org.jmca.core.net.Switchboard::receive",
            "org.jmca.btl.tcp.TcpTransport::poll",
            "org.jmca.btl.tcp.Poller::select",
            "org.jmca.btl.tcp.Link::flush",
            "org.jmca.btl.tcp.Sender::trySend",
            "org.jmca.btl.tcp.Sender::write",
            "org.jmca.btl.tcp.FrameQueue::tryCopy",
            "org.jmca.btl.tcp.FrameQueue::putHeader",
            "org.jmca.btl.tcp.FrameReader::read",
            "org.jmca.btl.tcp.FrameReader::deliver",
            "org.jmca.btl.tcp.Syscall::call",
            "org.jmca.bcol.iboffload.OffloadGroup::*",
            "org.jmca.bcol.iboffload.Engine::*",
            "org.jmca.bcol.iboffload.Request::*",
            "org.jmca.bcol.iboffload.Worker::*",
            "org.jmca.bcol.iboffload.TaskList::tryPost",
            "org.jmca.bcol.iboffload.TaskList::start",
            "org.jmca.bcol.iboffload.TaskList::clear",
            "org.jmca.bcol.iboffload.Envelopes::*",
            "org.jmca.bcol.iboffload.Exchanges::*",
            "org.jmca.bcol.sm.CopyStep::*",
            "org.jmca.bcol.sm.DataStep::advance",
            "org.jmca.bcol.sm.ReduceStep::*",
            "org.jmca.bcol.sm.ReduceStep$Places::read",
            "org.jmca.spi.bcol.ArrayLoops::*",
            "org.jmca.spi.bcol.Reducer::*",
            "org.jmca.spi.bcol.WideSums::tryAdd",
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
            "org.jmca.bcol.sm.Board::*",
            "org.jmca.bcol.sm.CopyStep::*",
            "org.jmca.bcol.sm.DataStep::*",
            "org.jmca.bcol.sm.ReduceStep::*",
            "org.jmca.bcol.sm.ReduceStep$Places::*",
            "org.jmca.bcol.sm.SmCollectives::*",
            "org.jmca.core.team.Exchange::finish",
            "org.jmca.spi.bcol.ArrayLoops::*",
            "org.jmca.spi.bcol.Reducer::*",
            "org.jmca.spi.bcol.WideSums::tryAdd",
            "org.jmca.btl.tcp.Link::flush",
            "org.jmca.btl.tcp.FrameReader::deliver*",
            "org.jmca.btl.tcp.FrameReader::makeRoom",
            "sun.nio.ch.SocketChannelImpl::*",
            "sun.nio.ch.IOUtil::*");

    /**
     * Left to the quick compiler, early, and not inlined. Each call stands beside a transfer by message that takes tens
     * of microseconds, so optimizing them would cost more time than it could ever save.
     */
    static final List<String> NOT_OPTIMIZED = List.of(
            "org.jmca.core.net.ProtocolChannel::tryLend",
            "org.jmca.core.net.Switchboard::landing",
            "org.jmca.spml.ikrit.MessageLane::lend",
            "org.jmca.btl.tcp.Sender::tryLend",
            "org.jmca.btl.tcp.Sender::sendOwn",
            "org.jmca.btl.tcp.Link::settle",
            "org.jmca.btl.tcp.Loans::add",
            "org.jmca.btl.tcp.Loans::confirmed",
            "org.jmca.btl.tcp.HeapFiles::*",
            "org.jmca.btl.tcp.FrameQueue::tryBorrow",
            "org.jmca.btl.tcp.FrameQueue::writeThroughLoan",
            "org.jmca.btl.tcp.FrameReader::startLanding",
            "org.jmca.btl.tcp.FrameReader::land*",
            "org.jmca.btl.tcp.SocketStream::readInto",
            "org.jmca.btl.tcp.SocketStream::writeLent",
            "org.jmca.btl.tcp.SocketStream::sendPages",
            "org.jmca.bcol.iboffload.Engine::landing",
            "org.jmca.bcol.iboffload.Engine::retry",
            "org.jmca.bcol.iboffload.Engine::runRetries",
            "org.jmca.bcol.iboffload.Request::retry",
            "org.jmca.bcol.iboffload.Request::returned",
            "org.jmca.bcol.iboffload.Request::copy",
            "org.jmca.bcol.iboffload.Worker::sendLarge",
            "org.jmca.bcol.iboffload.Worker::*Piece",
            "org.jmca.bcol.iboffload.Worker::placeOf",
            "org.jmca.bcol.iboffload.Worker::returned",
            "org.jmca.bcol.iboffload.Link::tryLend",
            "org.jmca.bcol.iboffload.Link::open",
            "org.jmca.bcol.iboffload.Link::sendCredits",
            "org.jmca.bcol.iboffload.TaskList::sendReadiness",
            "org.jmca.bcol.iboffload.Pipeline::*",
            "org.jmca.bcol.iboffload.AllToAll::*",
            "org.jmca.bcol.iboffload.AllReductions::*",
            "org.jmca.bcol.iboffload.Broadcasts::*",
            "org.jmca.bcol.iboffload.Blocks::*",
            "org.jmca.bcol.iboffload.Circulant::*",
            "org.jmca.bcol.iboffload.Plan::send",
            "org.jmca.bcol.iboffload.Plan::receive");

    /** Each system call makes a slice, which is garbage unless these are inlined, whatever their profile says so far. */
    static final List<String> INLINED = List.of(
            "jdk.internal.foreign.AbstractMemorySegmentImpl::asSlice*",
            "jdk.internal.foreign.AbstractMemorySegmentImpl::equals",
            "jdk.internal.foreign.abi.SharedUtils::checkNative");

    private static final String INLINE = "inline,%s";
    private static final String NOT_INLINE = "dontinline,%s";
    private static final String EARLY = "CompileThresholdScaling,%s,0.04";
    /** The optimizing compiler gives up at once on such a limit, and the JVM then settles for the quick one. */
    private static final String NO_ROOM = "MaxNodeLimit,%s,10";

    private JitHints() {}

    static List<String> options() {
        List<String> options = new ArrayList<>(List.of("-XX:CompileCommand=quiet"));
        add(options, NOT_INLINED, NOT_INLINE);
        add(options, INLINED, INLINE);
        add(options, COMPILED_EARLY, EARLY);
        add(options, NOT_OPTIMIZED, NOT_INLINE, EARLY, NO_ROOM);
        return options;
    }

    private static void add(List<String> options, List<String> patterns, String... commands) {
        for (String methods : patterns) {
            for (String command : commands) {
                options.add("-XX:CompileCommand=" + command.replace("%s", methods));
            }
        }
    }
}
