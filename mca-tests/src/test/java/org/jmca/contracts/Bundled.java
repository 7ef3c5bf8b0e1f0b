package org.jmca.contracts;

import java.time.Duration;
import java.util.List;
import java.util.ServiceLoader;
import org.jmca.component.Component;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.pmi.Launcher;
import org.jmca.testkit.TestJob;
import org.jmca.testkit.contract.LauncherContract;
import org.jmca.testkit.contract.TransportContract;
import org.testng.TestNG;
import org.testng.annotations.Test;

/**
 * Runs the contract suite of a bundled component that needs special surroundings. {@code Bundled pmi NAME} is for each
 * PE of a real launcher, and {@code Bundled btl NAME} for one process on a machine with an adapter.
 */
public final class Bundled {
    static final String PASSED = "the contract holds";

    private static final String NAME_PROPERTY = "mcatest.component";

    private Bundled() {}

    public static void main(String[] args) throws Exception {
        if (args.length != 2 || !List.of("pmi", "btl").contains(args[0])) {
            System.err.println("usage: Bundled pmi|btl NAME");
            System.exit(2);
        }
        System.setProperty(NAME_PROPERTY, args[1]);
        if (args[0].equals("pmi")) {
            new Pmi().carriesAJob();
        } else {
            TestNG testng = new TestNG(false);
            testng.setTestClasses(new Class<?>[] {Btl.class});
            testng.setVerbose(2);
            testng.run();
            if (testng.hasFailure()) {
                System.exit(1);
            }
        }
        System.out.println(PASSED);
    }

    public static class Pmi extends LauncherContract {
        @Override
        protected Component<Launcher> component() {
            return find(Launcher.class);
        }
    }

    public static class Btl extends TransportContract {
        private boolean impatient;

        /** An adapter takes half a minute of silence for a death, which is too long to wait for here. */
        @Test
        @Override
        public void noticesADeath() {
            impatient = component().name().equals("verbs");
            try {
                super.noticesADeath();
            } finally {
                impatient = false;
            }
        }

        @Override
        protected Component<Transport> component() {
            return find(Transport.class);
        }

        @Override
        protected TestJob job(int nPes) {
            TestJob job =
                    super.job(nPes).hosts(nPes).set("btl", component().name()).timeout(Duration.ofMinutes(3));
            return impatient ? job.set("btl_verbs_ack_timeout", 16) : job;
        }
    }

    @SuppressWarnings("unchecked") // The module types are compared.
    private static <M> Component<M> find(Class<M> moduleType) {
        String name = System.getProperty(NAME_PROPERTY);
        for (Component<?> component : ServiceLoader.load(Component.class)) {
            if (component.framework().moduleType() == moduleType
                    && component.name().equals(name)) {
                return (Component<M>) component;
            }
        }
        throw new AssertionError("no component " + name + " makes a " + moduleType.getSimpleName());
    }
}
