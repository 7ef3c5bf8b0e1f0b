package org.jmca.btl.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jmca.btl.verbs.ffi.Abi.DEVICE_ATTR_MAX_MR;
import static org.jmca.btl.verbs.ffi.Abi.DEVICE_ATTR_MAX_QP;
import static org.jmca.btl.verbs.ffi.Constants.EAGAIN;
import static org.jmca.btl.verbs.ffi.Constants.EMFILE;

import java.util.Map;
import org.jmca.component.Declined;
import org.jmca.component.SetupException;
import org.testng.annotations.Test;

/** A resource that runs out is named with its limit. Only Soft-RoCE's tests can run out of locked memory. */
@Test(timeOut = 60_000)
public class ExhaustionTest {
    public void registrations() throws Declined {
        try (VerbsJob job = new VerbsJob(1)) {
            VerbsPe pe = job.pe(0);
            DEVICE_ATTR_MAX_MR.set(pe.verbs.device, 3);
            job.start(Map.of());
            pe.expose(0, 4096);
            assertThatThrownBy(() -> pe.expose(1, 4096))
                    .isInstanceOf(SetupException.class)
                    .hasMessageContaining("max_mr is 3");
            pe.withdraw(0);
            pe.expose(2, 4096);
            assertThat(pe.fake.failures).isEmpty();
        }
    }

    public void queuePairs() throws Declined {
        try (VerbsJob job = new VerbsJob(3)) {
            DEVICE_ATTR_MAX_QP.set(job.pe(0).verbs.device, 2);
            job.start(Map.of()).connect(0, 1);
            job.until(() -> job.trySend(0, 2, 0, 0) || !job.fake.failures().isEmpty());
            assertThat(job.fake.failures()).singleElement().asString().contains("connect to PE 2", "max_qp is 2");
        }
    }

    public void descriptorsAndTheCgroupsShare() {
        Map.of(EMFILE, "ulimit -n", EAGAIN, "rdma.max").forEach((errno, limit) -> {
            try (VerbsJob job = new VerbsJob(1)) {
                job.pe(0).verbs.channelError = errno;
                assertThatThrownBy(() -> job.start(Map.of()))
                        .isInstanceOf(Declined.class)
                        .hasMessageContaining(limit);
                assertThat(job.pe(0).fake.warnings.removeFirst()).contains(limit);
            }
        });
    }
}
