package org.jmca.component.select;

import java.util.List;
import java.util.function.Consumer;
import org.jmca.component.Component;
import org.jmca.component.Context;
import org.jmca.component.Declined;
import org.jmca.component.Framework;
import org.jmca.component.InitContext;
import org.jmca.component.Registrar;

/** A component that does what a test tells it, and writes down each call. Its module is its name. */
final class Scripted implements Component<String> {
    interface Init {
        String run(InitContext<String> context) throws Declined;
    }

    private final Framework<String> framework;
    private final String name;
    private final int priority;
    private final List<String> calls;
    private Consumer<Registrar> register = registrar -> {};
    private Init init;
    private String failingPhase = "";
    private Throwable failure;

    Scripted(Framework<String> framework, String name, int priority, List<String> calls) {
        this.framework = framework;
        this.name = name;
        this.priority = priority;
        this.calls = calls;
        this.init = context -> name;
    }

    Scripted registering(Consumer<Registrar> code) {
        register = code;
        return this;
    }

    Scripted making(Init code) {
        init = code;
        return this;
    }

    Scripted throwing(String phase, Throwable thrown) {
        failingPhase = phase;
        failure = thrown;
        return this;
    }

    @Override
    public Framework<String> framework() {
        return framework;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public int defaultPriority() {
        return priority;
    }

    @Override
    public void register(Registrar registrar) {
        enter("register");
        register.accept(registrar);
    }

    @Override
    public void open(Context context) {
        enter("open");
    }

    @Override
    public String init(InitContext<String> context) throws Declined {
        enter("init");
        return init.run(context);
    }

    @Override
    public void fini() {
        enter("fini");
    }

    @Override
    public void close() {
        enter("close");
    }

    private void enter(String phase) {
        calls.add(phase + " " + name);
        if (phase.equals(failingPhase)) {
            Scripted.<RuntimeException>sneak(failure);
        }
    }

    @SuppressWarnings("unchecked")
    private static <T extends Throwable> void sneak(Throwable thrown) throws T {
        throw (T) thrown;
    }
}
