package org.jmca.contracts;

import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jmca.component.Component;
import org.jmca.fixtures.Ports;
import org.jmca.spi.amo.Atomics;
import org.jmca.spi.bcol.Collectives;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.pmi.Launcher;
import org.jmca.spi.pml.Messages;
import org.jmca.spi.sbgp.Subgrouper;
import org.jmca.spi.spml.Transfers;
import org.jmca.support.BundledComponents;
import org.jmca.support.Wrapper;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.TestJob;
import org.jmca.testkit.contract.AtomicsContract;
import org.jmca.testkit.contract.CollectivesContract;
import org.jmca.testkit.contract.LauncherContract;
import org.jmca.testkit.contract.MessagesContract;
import org.jmca.testkit.contract.SubgrouperContract;
import org.jmca.testkit.contract.TransfersContract;
import org.jmca.testkit.contract.TransportContract;
import org.testng.annotations.Factory;

/** The bundled components that need neither a launcher nor an adapter pass their suites, and so does the fabric. */
public class BundledContractsTest {
    @Factory
    public Object[] suites() {
        return new Object[] {
            new Singleton(),
            new TcpPmi(),
            new Btl("sm"),
            new Btl("tcp"),
            new Sim(),
            new Amo("cpu"),
            new Amo("device"),
            new Spml(UnaryOperator.identity()),
            new Spml(job -> job.fabric(Fabric.seeded(3).lending()).set("spml_ikrit_use_relays", 1)),
            new Pml(),
            new Sbgp("host"),
            new Sbgp("flat"),
            new Sbgp("ibnet"),
            new Bcol("sm", UnaryOperator.identity()),
            new Bcol(
                    "iboffload",
                    job -> job.hosts(pe -> pe).fabric(Fabric.seeded(4).lending()))
        };
    }

    public static class TcpPmi extends LauncherContract {
        @Override
        protected Component<Launcher> component() {
            return BundledComponents.component(Launcher.FRAMEWORK, "tcp");
        }

        @Override
        protected List<Map<String, String>> environments() {
            int port = Ports.reserve().getPort();
            return Stream.of("0", "1", "2")
                    .map(pe -> Map.of(
                            "MCA_pmi_tcp_address",
                            "127.0.0.1:" + port,
                            "MCA_pmi_tcp_secret",
                            "correct horse battery staple",
                            "WORLD_SIZE",
                            "3",
                            "RANK",
                            pe))
                    .toList();
        }
    }

    public static class Singleton extends LauncherContract {
        @Override
        protected Component<Launcher> component() {
            return BundledComponents.component(Launcher.FRAMEWORK, "singleton");
        }

        @Override
        protected List<Map<String, String>> environments() {
            return List.of(Map.of());
        }
    }

    public static class Btl extends TransportContract {
        private final String name;

        Btl(String name) {
            this.name = name;
        }

        @Override
        protected Component<Transport> component() {
            return BundledComponents.component(Transport.FRAMEWORK, name);
        }

        @Override
        protected boolean landsPayloads() {
            return name.equals("tcp");
        }
    }

    /** The job makes the fabric's component itself, so the suite tests it through a wrapper that adds nothing. */
    public static class Sim extends TransportContract {
        @Override
        protected Component<Transport> component() {
            return Wrapper.of(Transport.FRAMEWORK, "sim", UnaryOperator.identity());
        }

        @Override
        protected TestJob job(int nPes) {
            return TestJob.of(nPes)
                    .fabric(Fabric.seeded(nPes).deviceAtomics().lending())
                    .set("btl", "wrapper,sim");
        }

        @Override
        protected boolean landsPayloads() {
            return true;
        }
    }

    public static class Pml extends MessagesContract {
        @Override
        protected Component<Messages> component() {
            return BundledComponents.component(Messages.FRAMEWORK, "tagged");
        }
    }

    public static class Amo extends AtomicsContract {
        private final String mode;

        Amo(String mode) {
            this.mode = mode;
        }

        @Override
        protected Component<Atomics> component() {
            return BundledComponents.component(Atomics.FRAMEWORK, "ucp");
        }

        @Override
        protected TestJob job(int nPes) {
            return super.job(nPes).set("amo_ucp_mode", mode);
        }
    }

    public static class Spml extends TransfersContract {
        private final UnaryOperator<TestJob> setting;

        Spml(UnaryOperator<TestJob> setting) {
            this.setting = setting;
        }

        @Override
        protected Component<Transfers> component() {
            return BundledComponents.component(Transfers.FRAMEWORK, "ikrit");
        }

        @Override
        protected TestJob job(int nPes) {
            return setting.apply(super.job(nPes));
        }
    }

    public static class Sbgp extends SubgrouperContract {
        private final String name;

        Sbgp(String name) {
            this.name = name;
        }

        @Override
        protected Component<Subgrouper> component() {
            return BundledComponents.component(Subgrouper.FRAMEWORK, name);
        }
    }

    public static class Bcol extends CollectivesContract {
        private final String name;
        private final UnaryOperator<TestJob> setting;

        Bcol(String name, UnaryOperator<TestJob> setting) {
            this.name = name;
            this.setting = setting;
        }

        @Override
        protected Component<Collectives> component() {
            return BundledComponents.component(Collectives.FRAMEWORK, name);
        }

        @Override
        protected TestJob job(int nPes) {
            return setting.apply(super.job(nPes));
        }
    }
}
