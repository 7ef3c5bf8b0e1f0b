package org.jmca.btl.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jmca.btl.verbs.ffi.Abi.CONTEXT_POLL_CQ;
import static org.jmca.btl.verbs.ffi.Abi.CONTEXT_POST_RECV;
import static org.jmca.btl.verbs.ffi.Abi.CONTEXT_POST_SEND;
import static org.jmca.btl.verbs.ffi.Abi.CONTEXT_POST_SRQ_RECV;
import static org.jmca.btl.verbs.ffi.Abi.CONTEXT_REQ_NOTIFY_CQ;
import static org.jmca.btl.verbs.ffi.Constants.EFD_CLOEXEC;
import static org.jmca.btl.verbs.ffi.Constants.EINVAL;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jmca.btl.verbs.device.BufferPool;
import org.jmca.btl.verbs.device.Buffers;
import org.jmca.btl.verbs.ffi.Field;
import org.jmca.component.Declined;
import org.jmca.spi.job.NativeFunction;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** Each call to the library that a running job makes fails the job if it fails, and costs no buffer. */
@Test(timeOut = 60_000)
public class RefusalTest {
    private static final String INVALID = NativeFunction.describe(-EINVAL);
    private static final MemorySegment BYTES = MemorySegment.ofArray(new byte[20_000]);

    @DataProvider
    Object[][] posts() {
        return new Object[][] {
            post("an inline message", job -> job.trySend(0, 1, 0, 0)),
            post("a message", job -> job.trySend(0, 1, 0, 1000)),
            post("a put", job -> job.rail(0, 1).tryPut(0, 0, BYTES, 0, 20_000, null)),
            post("a get", job -> job.rail(0, 1).tryGet(0, 0, BYTES, 0, 1000, _ -> {})),
            post("an atomic", job -> job.rail(0, 1).tryFetchAdd(0, 0, 1, _ -> {})),
            post("a flush", job -> job.rail(0, 1).tryFlush(_ -> {})),
            post("a probe", job -> {
                int before = job.fabric.history.size();
                job.endpoint(0, 1).watch();
                return job.fabric.history.size() > before;
            })
        };
    }

    private static Object[] post(String name, Predicate<VerbsJob> attempt) {
        return new Object[] {name, attempt};
    }

    @Test(dataProvider = "posts", timeOut = 60_000)
    public void aRefusedRequest(String name, Predicate<VerbsJob> attempt) throws Declined {
        try (VerbsJob job = new VerbsJob(2).start(Map.of())) {
            job.pe(1).expose(0, 1 << 20);
            job.until(() -> attempt.test(job));
            job.settle();

            job.fabric.refused.add(CONTEXT_POST_SEND);
            assertThat(attempt.test(job)).as(name).isFalse();
            job.fabric.refused.clear();
            assertThat(attempt.test(job)).as("after the refusal").isFalse();

            assertThat(job.pe(0).fake.failures)
                    .containsExactly("its connection to PE 1 is broken: cannot post a request on fake0: " + INVALID);
            Buffers buffers = job.pe(0).inventory.port(0).adapter.buffers;
            assertThat(List.of(buffers.sends, buffers.bounces, buffers.words)).allMatch(BufferPool::allFree);
            assertThat(job.pe(0).transport.drained()).isTrue();
        }
    }

    public void aRefusedDatagram() throws Declined {
        try (VerbsJob job = new VerbsJob(2).start(Map.of())) {
            job.fabric.refused.add(CONTEXT_POST_SEND);
            job.until(() -> job.trySend(0, 1, 0, 0) || !job.pe(0).fake.failures.isEmpty());
            assertThat(job.pe(0).fake.failures)
                    .containsExactly(
                            "cannot connect to PE 1 through fake0:1: cannot post a request on fake0: " + INVALID);
            assertThat(job.pe(0).inventory.port(0).allSent()).isTrue();
        }
    }

    @DataProvider
    Object[][] progress() {
        return new Object[][] {
            {CONTEXT_POST_RECV, "cannot post a receive on fake0: " + INVALID},
            {CONTEXT_POST_SRQ_RECV, "cannot post a receive on fake0: " + INVALID},
            {CONTEXT_POLL_CQ, "cannot poll the completion queue of fake0"},
            {CONTEXT_REQ_NOTIFY_CQ, "cannot arm the completion queue on fake0: " + INVALID}
        };
    }

    @Test(dataProvider = "progress", timeOut = 60_000)
    public void aRefusalInProgressContext(Field function, String message) throws Declined {
        try (VerbsJob job = new VerbsJob(2).start(Map.of())) {
            job.fabric.refused.add(function);
            job.until(() -> {
                job.trySend(0, 1, 0, 0);
                job.pe(1).transport.arm();
                return !job.pe(1).fake.failures.isEmpty();
            });
            assertThat(job.pe(1).fake.failures).containsOnly(message);
        }
    }

    public void eventsThatCannotBeReadAreReportedOnce() throws Declined {
        int readable = (int) NativeFunction.ofInt("eventfd").call(1, EFD_CLOEXEC);
        try (VerbsJob job = new VerbsJob(2)) {
            job.pe(0).verbs.completionEvents = readable;
            // Polling a descriptor that is not open reports an error, and nothing to read.
            job.pe(0).verbs.deviceEvents = Integer.MAX_VALUE;
            job.start(Map.of());
            job.pe(0).transport.block(0);
            job.pe(0).transport.block(0);
            assertThat(job.pe(0).fake.failures)
                    .containsExactly(
                            "cannot read the completion channel on fake0: " + INVALID,
                            "cannot read an event on fake0: " + INVALID);
        } finally {
            NativeFunction.ofInt("close").callOnce(readable);
        }
    }

    public void memoryThatStaysRegistered() throws Declined {
        try (VerbsJob job = new VerbsJob(2).start(Map.of())) {
            job.pe(0).expose(0, 4096);
            job.pe(0).verbs.refusesToDeregister = true;
            job.pe(0).withdraw(0);
            job.pe(0).verbs.refusesToDeregister = false;
            assertThat(job.pe(0).fake.failures)
                    .containsExactly("cannot deregister symmetric memory on fake0: " + INVALID);
        }
    }
}
