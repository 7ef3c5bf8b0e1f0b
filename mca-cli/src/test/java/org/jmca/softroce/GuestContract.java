package org.jmca.softroce;

import java.lang.reflect.Method;
import java.util.ServiceLoader;
import org.jmca.component.Component;
import org.jmca.spi.btl.Transport;
import org.jmca.testkit.TestJob;
import org.jmca.testkit.contract.TransportContract;
import org.testng.annotations.Test;

/** The transports' contract, for verbs in the guest. */
final class GuestContract extends TransportContract {
    /** TestNG itself would take the guest longer to start than these tests take to run. */
    static void runAll() throws ReflectiveOperationException {
        int count = 0;
        for (Method method : TransportContract.class.getMethods()) {
            if (method.isAnnotationPresent(Test.class)) {
                System.out.println("contract: " + method.getName());
                method.invoke(new GuestContract());
                count++;
            }
        }
        Guest.require(count > 0, "the contract has tests");
    }

    @Override
    @SuppressWarnings("unchecked") // The name belongs to a transport.
    protected Component<Transport> component() {
        for (Component<?> component : ServiceLoader.load(Component.class)) {
            if (component.name().equals("verbs")) {
                return (Component<Transport>) component;
            }
        }
        throw new AssertionError("verbs is not on the class path");
    }

    @Override
    protected TestJob job(int nPes) {
        return GuestJobs.verbs(nPes);
    }
}
