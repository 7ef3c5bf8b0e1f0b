package org.jmca.core.runtime;

import java.time.Duration;
import org.jmca.core.lifecycle.CloseWatch;
import org.jmca.core.lifecycle.Layers;
import org.jmca.core.mailbox.Mailboxes;
import org.jmca.core.message.Messenger;
import org.jmca.core.os.Threads;
import org.jmca.core.progress.Poller;

/** The steps by which a stack is taken down. {@link org.jmca.core.lifecycle.Lifecycle} decides when each one runs. */
final class Teardown implements Layers {
    /** How long peers get to take this PE's last messages. Notices give up on a dead peer sooner. */
    private static final Duration DRAINING = Duration.ofSeconds(3);

    private final Stack stack;
    private final ExitCleanup exitCleanup;

    Teardown(Stack stack) {
        this.stack = stack;
        this.exitCleanup = new ExitCleanup(stack.selector, stack.network);
    }

    @Override
    public void wakeAll() {
        stack.progress().runSoon();
        stack.progress().wakeWaiters();
        stack.messengerIfComposed().ifPresent(Messenger::wakeFutures);
        stack.mailboxesIfComposed().ifPresent(Mailboxes::alertAll);
    }

    @Override
    public void completeWork() {
        stack.mailboxes().checkAllFinished();
        stack.teams().drain();
        stack.messenger().announceSends();
        stack.ordering().quiet();
    }

    @Override
    public void meetToClose() {
        stack.teams().meetToClose(since -> {
            if (CloseWatch.isOverdue(since)) {
                stack.closeWatch.answer();
                stack.lockPlaces().reportDeserted();
            }
            stack.survey().surveyIfDue(since);
        });
    }

    @Override
    public void part() {
        stack.teams().part();
    }

    @Override
    public void refuseWork() {
        stack.heap.retireArrays();
    }

    @Override
    public void drain() {
        stack.progress().flush();
        Poller poller = stack.progress().poller();
        // Once the job has ended, other tasks may retry for ever what nobody is going to take.
        Threads.waitUntil(
                () -> stack.job().ending() == null ? poller.drained() : poller.drained(stack.notices::pending),
                DRAINING);
    }

    @Override
    public void release() {
        stack.job().profiler().close();
        stack.warnings.disconnect();
        stack.progress().stop();
        stack.progress().wakeWaiters();
        stack.messengerIfComposed().ifPresent(Messenger::close);
        stack.driver.close();
        try {
            stack.teamsIfComposed().ifPresent(teams -> teams.close());
        } finally {
            releaseMemoryAndComponents();
        }
    }

    private void releaseMemoryAndComponents() {
        // Views of peers' memory must die before the transports unmap it.
        stack.heap.killArrays();
        stack.map.close();
        stack.selector.close();
        exitCleanup.cancel();
        stack.network.close();
        stack.heap.close();
    }

    @Override
    public void closeComponents() {
        stack.warnings.disconnect();
        stack.progress().stop();
        exitCleanup.closeComponents();
    }

    @Override
    public void leaveLauncher() {
        stack.map.close();
        exitCleanup.closeLauncher();
    }
}
