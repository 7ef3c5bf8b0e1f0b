package org.jmca.semantics;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jmca.component.Component;
import org.jmca.component.Declined;
import org.jmca.component.Framework;
import org.jmca.component.InitContext;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.amo.Atomics;
import org.jmca.spi.bcol.Collectives;
import org.jmca.spi.bcol.ElementType;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Reduction;
import org.jmca.spi.spml.Route;
import org.jmca.spi.spml.Transfers;
import org.jmca.testkit.Fabric;
import org.jmca.testkit.TestJob;
import org.jmca.testkit.semantics.Semantics;
import org.testng.annotations.Test;

/** Components that were built for SPI 1.0 are shown nothing newer, and the whole API still works over them. */
@Test(timeOut = 120_000)
public class OldPluginsTest {
    private final Set<Object> widths = ConcurrentHashMap.newKeySet();
    private final Set<ElementType> types = ConcurrentHashMap.newKeySet();

    public void shortsTravelAsBytesAndReduceAsInts() {
        TestJob.of(2)
                .hosts(2)
                .component(() -> new Old<>(Transfers.FRAMEWORK, "ikrit"))
                .component(() -> new Old<>(Collectives.FRAMEWORK, "iboffload"))
                .run(new Semantics(1, 1, "elements", "strided", "reductions"));

        assertThat(widths).containsOnly(1, 4, 8);
        assertThat(types).contains(ElementType.INT).doesNotContain(ElementType.SHORT);
    }

    public void bulkAtomicsGlobalArraysAndContextsFallBackOnSingleOperations() {
        TestJob.of(3)
                .hosts(2)
                .fabric(Fabric.ideal())
                .component(() -> new Old<>(Transfers.FRAMEWORK, "ikrit"))
                .component(() -> new Old<>(Atomics.FRAMEWORK, "ucp"))
                .run(new Semantics(1, 1, "runs", "sums", "global", "contexts"));

        assertThat(widths).containsOnly(1, 4, 8);
    }

    /** Wraps a module, and overrides none of the SPI's default methods. */
    private <T> T withoutDefaults(Class<T> type, Object real) {
        InvocationHandler handler = (proxy, method, arguments) -> method.isDefault()
                ? InvocationHandler.invokeDefault(proxy, method, arguments)
                : call(real, method, arguments);
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private Object call(Object real, Method method, Object[] arguments) throws Throwable {
        for (int i = 0; i < method.getParameterCount(); i++) {
            if (arguments[i] instanceof Reduction reduction) {
                types.add(reduction.type());
            } else if (real instanceof Route && arguments[i] instanceof Integer width) {
                widths.add(width);
            }
        }
        try {
            Object result = method.invoke(real, arguments);
            return result instanceof Route || result instanceof AtomicRoute || result instanceof Group
                    ? withoutDefaults(method.getReturnType(), result)
                    : result;
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private final class Old<M> implements Component<M> {
        private final Framework<M> framework;
        private final String wrapped;

        Old(Framework<M> framework, String wrapped) {
            this.framework = framework;
            this.wrapped = wrapped;
        }

        @Override
        public Framework<M> framework() {
            return framework;
        }

        @Override
        public String name() {
            return "old";
        }

        @Override
        public int defaultPriority() {
            return 100;
        }

        @Override
        public M init(InitContext<M> context) throws Declined {
            return withoutDefaults(framework.moduleType(), context.wrap(wrapped));
        }
    }
}
