package org.jmca.component.select;

import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jmca.component.Component;
import org.jmca.component.Declined;
import org.jmca.component.Framework;
import org.jmca.component.InitContext;
import org.jmca.component.Log;
import org.jmca.component.SetupException;
import org.jmca.component.config.ParameterGroup;
import org.jmca.component.discovery.Discovery;
import org.jmca.component.discovery.Rejected;
import org.jmca.component.select.ComponentReport.Status;
import org.jspecify.annotations.Nullable;

/** Takes one component through its phases. Every call into it is made here, and what it throws is caught. */
final class Candidate<M> implements Comparable<Candidate<M>> {
    private final Framework<M> framework;
    final String name;

    final Component<M> component;
    private final SelectorState state;
    final ParameterGroup parameters;
    private int priority;
    private Log log;
    private Status status = Status.REGISTERED;
    private String reason = "";
    private @Nullable M module;

    @SuppressWarnings("unchecked") // The component has named this framework, and init checks its module's type.
    Candidate(Framework<M> framework, String name, Component<?> found, SelectorState state) {
        this.framework = framework;
        this.name = name;

        this.component = (Component<M>) found;
        this.state = state;
        this.parameters = state.parameters.group(framework.name() + "_" + name);
        this.log = new ComponentLog(fullName(), 0, state);
    }

    String frameworkName() {
        return framework.name();
    }

    void register() {
        try {
            priority = parameters
                    .integer("priority", component.defaultPriority(), Integer.MIN_VALUE, Integer.MAX_VALUE)
                    .level(4)
                    .declare("Its rank in the framework. The higher priority wins, then the earlier name.");
            int verbose = parameters
                    .integer("verbose", 0, 0, 100)
                    .level(7)
                    .declare("How much it logs: 40 for decisions, 60 for any single operations that it traces.");
            log = new ComponentLog(fullName(), verbose, state);
            component.register(parameters);
        } catch (Throwable e) {
            parameters.abandon();
            dropOut("register", e);
        }
    }

    void open(Map<Class<?>, Object> services) {
        state.opened.push(this);
        try {
            component.open(new PhaseContext(services, state.environment, log));
            status = Status.USABLE;
        } catch (Throwable e) {
            dropOut("open", e);
        }
    }

    /** Makes the module unless that has been done, and returns whether there is one. */
    boolean init(InitContext<M> context) {
        if (status == Status.USABLE && module == null) {
            try {
                M made = component.init(context);
                state.initialized.push(this);
                module = framework.moduleType().cast(Objects.requireNonNull(made, "init returned null"));
            } catch (SetupException e) {
                decide(Status.FAILED, explain(e));
                throw reason.equals(e.getMessage()) ? e : new SetupException(reason);
            } catch (Throwable e) {
                dropOut("init", e);
            }
        }
        return module != null;
    }

    boolean endsWithProcess() {
        try {
            return component.endsWithProcess();
        } catch (Throwable e) {
            warnOfFailure("endsWithProcess", e);
            return false;
        }
    }

    void fini() {
        try {
            component.fini();
        } catch (Throwable e) {
            warnOfFailure("fini", e);
        }
    }

    void close() {
        try {
            component.close();
        } catch (Throwable e) {
            warnOfFailure("close", e);
        }
    }

    private void dropOut(String phase, Throwable thrown) {
        if (thrown instanceof Declined) {
            decide(Status.DECLINED, explain(thrown));
        } else if (thrown instanceof SetupException) {
            decide(Status.FAILED, explain(thrown));
            state.diagnostics.refusal(reason);
        } else {
            decide(Status.FAILED, "in " + phase + ": " + Rejected.explain(thrown));
            warnOfFailure(phase, thrown);
        }
    }

    private String explain(Throwable refusal) {
        return parameters.withOrigins(String.valueOf(refusal.getMessage()));
    }

    private void warnOfFailure(String phase, Throwable thrown) {
        state.diagnostics.warn(
                fullName() + " from " + origin() + " failed in " + phase + ": " + Rejected.explain(thrown));
    }

    void decide(Status outcome, String why) {
        status = outcome;
        reason = why;
        if (log.enabled(Log.INFO)) {
            log.log(Log.INFO, outcome());
        }
        if (System.getProperty(DecisionEvent.RECORDING_PROPERTY) != null) {
            DecisionEvent.record(this);
        }
    }

    /** Such as "declined: no port is active". */
    String outcome() {
        String word = status.name().toLowerCase(Locale.ROOT);
        return reason.isEmpty() ? word : word + ": " + reason;
    }

    /** Whether it has opened, and has not dropped out since. */
    boolean isOpen() {
        return status == Status.USABLE
                || status == Status.SELECTED
                || status == Status.WRAPPED
                || status == Status.LOST;
    }

    boolean hasDroppedOut() {
        return status == Status.DECLINED || status == Status.FAILED;
    }

    String fullName() {
        return framework.name() + "/" + name;
    }

    String origin() {
        return Discovery.originOf(component.getClass());
    }

    int priority() {
        return priority;
    }

    Status status() {
        return status;
    }

    String reason() {
        return reason;
    }

    Log log() {
        return log;
    }

    M module() {
        return Objects.requireNonNull(module);
    }

    ComponentReport report() {
        return new ComponentReport(name, origin(), priority, status, reason, ParameterReport.of(parameters));
    }

    /** Best first. */
    @Override
    public int compareTo(Candidate<M> other) {
        return priority != other.priority ? Integer.compare(other.priority, priority) : name.compareTo(other.name);
    }
}
