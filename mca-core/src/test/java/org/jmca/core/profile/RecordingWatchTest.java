package org.jmca.core.profile;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.testng.annotations.Test;

public class RecordingWatchTest {
    @Test(timeOut = 30_000)
    public void aLateAnswerDoesNotUndoARecordingThatHasStartedSince() throws InterruptedException {
        var running = new AtomicBoolean();
        var firstHasRead = new CompletableFuture<Boolean>();
        var firstMayGoOn = new CompletableFuture<Boolean>();
        List<Boolean> followed = new ArrayList<>();
        var watch = new RecordingWatch(
                () -> {
                    boolean answer = running.get();
                    if (firstHasRead.complete(true)) {
                        firstMayGoOn.join();
                    }
                    return answer;
                },
                followed::add);
        Thread first = Thread.ofPlatform().daemon().start(watch::refresh);
        firstHasRead.join();

        running.set(true);
        watch.refresh();
        firstMayGoOn.complete(true);
        first.join();

        assertThat(followed).containsExactly(true);
        running.set(false);
        watch.refresh();
        assertThat(followed).containsExactly(true, false);
    }
}
