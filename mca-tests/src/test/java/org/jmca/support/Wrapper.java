package org.jmca.support;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.jmca.component.Component;
import org.jmca.component.Declined;
import org.jmca.component.Framework;
import org.jmca.component.InitContext;
import org.jmca.spi.amo.AtomicRoute;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.spml.Route;

/** A component that wraps another, and may give it a flaw. */
public record Wrapper<M>(Framework<M> framework, String wrapped, UnaryOperator<M> change) implements Component<M> {
    private static final List<Class<?>> PARTS = List.of(Endpoint.class, AtomicRoute.class, Route.class, Group.class);

    /** What happens in place of a call. It may change the arguments before it makes the real one. */
    public interface Flaw {
        Object apply(Object[] arguments, Callable<Object> real) throws Exception;
    }

    public static <M> Wrapper<M> of(Framework<M> framework, String wrapped, UnaryOperator<M> change) {
        return new Wrapper<>(framework, wrapped, change);
    }

    /** The flaw is in every method of that name, of the module and of the parts that it makes. */
    public static <M> Wrapper<M> flawed(Framework<M> framework, String wrapped, String method, Flaw flaw) {
        return of(framework, wrapped, module -> proxy(framework.moduleType(), module, method, flaw));
    }

    private static <T> T proxy(Class<T> type, Object target, String name, Flaw flaw) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (_, method, args) -> {
            if (type == AtomicRoute.class && method.getName().equals("mapped")) {
                return null; // Else core would go past the flaw.
            }
            if (method.getName().equals("takesOrdering") && name.equals("quiet")) {
                return false; // Likewise.
            }
            Callable<Object> real = () -> invoke(method, target, args);
            Object result = method.getName().equals(name) ? flaw.apply(args, real) : real.call();
            return PARTS.contains(method.getReturnType()) ? proxy(method.getReturnType(), result, name, flaw) : result;
        }));
    }

    private static Object invoke(Method method, Object target, Object[] arguments) throws Exception {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof Exception cause ? cause : e;
        }
    }

    @Override
    public String name() {
        return "wrapper";
    }

    @Override
    public int defaultPriority() {
        return 0;
    }

    @Override
    public M init(InitContext<M> context) throws Declined {
        return change.apply(context.wrap(wrapped));
    }
}
