package org.jmca.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jmca.component.Component;
import org.jmca.component.Framework;
import org.jmca.component.Log;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Span;
import org.jmca.spi.amo.Atomics;
import org.jmca.spi.spml.Transfers;
import org.jmca.stack.Composition;
import org.jmca.support.Logs;
import org.jmca.support.Wrapper;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.TestJob;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The effects of the selections, and of {@code priority} and {@code verbose}, on the bundled components. */
@Test(timeOut = 60_000)
public class CommonParametersTest {
    private static final List<String> TRACING = List.of("amo/ucp", "spml/ikrit", "bcol/sm", "bcol/iboffload");

    @DataProvider
    Object[][] protocols() {
        return new Object[][] {{Atomics.FRAMEWORK, "ucp"}, {Transfers.FRAMEWORK, "ikrit"}};
    }

    @Test(dataProvider = "protocols", timeOut = 60_000)
    public void theSelectionAndThePrioritiesDecideBetweenTwoProtocols(Framework<?> framework, String bundled) {
        String name = framework.name();
        assertThat(rivalServes(framework, bundled, TestJob.of(1))).isFalse();
        assertThat(rivalServes(framework, bundled, TestJob.of(1).set(name + "_wrapper_priority", 21)))
                .isTrue();
        assertThat(rivalServes(
                        framework,
                        bundled,
                        TestJob.of(1).set(name + "_wrapper_priority", 21).set(name, "^wrapper")))
                .isFalse();
        assertThat(rivalServes(
                        framework,
                        bundled,
                        TestJob.of(1).set(name + "_wrapper_priority", 21).set(name + "_" + bundled + "_priority", 22)))
                .isFalse();
    }

    public void theSelectionAndThePrioritiesDecideWhoRunsAHostsCollectives() {
        assertThat(collectives(TestJob.of(2))).isEqualTo("sm");
        assertThat(collectives(TestJob.of(2).set("bcol", "^sm"))).isEqualTo("iboffload");
        assertThat(collectives(TestJob.of(2).set("bcol_sm_priority", 89))).isEqualTo("iboffload");
        assertThat(collectives(TestJob.of(2).set("bcol_iboffload_priority", 101)))
                .isEqualTo("iboffload");
    }

    public void everyBundledComponentIsSilentByDefaultAndLogsItsFateAt40() {
        List<String> bundled = new ArrayList<>();
        for (Component<?> component : ServiceLoader.load(Component.class)) {
            bundled.add(component.framework().name() + "/" + component.name());
        }
        assertThat(bundled).containsAll(TRACING);
        try (Logs logs = new Logs(bundled)) {
            TestJob.of(1).run(_ -> {});
            assertThat(bundled).allSatisfy(name -> assertThat(logs.of(name)).isEmpty());

            verbose(TestJob.of(1), bundled, Log.INFO).run(_ -> {});
            assertThat(bundled)
                    .allSatisfy(name -> assertThat(logs.of(name))
                            .anyMatch(line -> line.matches("(selected|lost|declined|excluded): .+")));
        }
    }

    public void theProtocolsAndCollectivesLogSingleOperationsOnlyAt60() {
        String[] operations = {"to PE 2: ATOMIC_REQ", "from PE 0: PUT_VALUE", "starts broadcast", "REGULAR from PE 0"};
        assertThat(logOfOneOperationEach(Log.INFO, "cpu")).doesNotContain(operations);
        assertThat(logOfOneOperationEach(Log.TRACE, "cpu")).contains(operations);
        assertThat(logOfOneOperationEach(Log.TRACE, "device")).containsOnlyOnce("to the adapter of PE 2: [op fadd");
    }

    private static String logOfOneOperationEach(int verbosity, String atomics) {
        Fabric fabric = atomics.equals("device") ? Fabric.ideal().deviceAtomics() : Fabric.ideal();
        TestJob job = TestJob.of(3).hosts(2).fabric(fabric).set("amo_ucp_mode", atomics);
        try (Logs logs = new Logs(TRACING)) {
            verbose(job, TRACING, verbosity).run(shmem -> {
                LongArray cells = shmem.allocateLongs(2);
                if (shmem.myPe() == 0) {
                    cells.on(2).put(0, 1);
                    cells.on(2).getAndAdd(1, 1);
                }
                shmem.world().broadcast(Span.of(new long[100]), 0);
                shmem.barrier();
            });
            return TRACING.stream().map(logs::of).toList().toString();
        }
    }

    private static TestJob verbose(TestJob job, List<String> components, int verbosity) {
        components.forEach(name -> job.set(name.replace('/', '_') + "_verbose", verbosity));
        return job;
    }

    private static <M> boolean rivalServes(Framework<M> framework, String bundled, TestJob job) {
        AtomicBoolean served = new AtomicBoolean();
        job.component(() -> new Wrapper<>(framework, bundled, module -> {
                    served.set(true);
                    return module;
                }))
                .run(_ -> {});
        return served.get();
    }

    private static String collectives(TestJob job) {
        return job.call(shmem -> shmem.module(Composition.class)
                        .orElseThrow()
                        .levels()
                        .getFirst()
                        .collectives())
                .getFirst();
    }
}
