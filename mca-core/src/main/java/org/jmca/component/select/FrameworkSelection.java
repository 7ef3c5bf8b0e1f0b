package org.jmca.component.select;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import org.jmca.component.Component;
import org.jmca.component.Framework;
import org.jmca.component.SetupException;
import org.jmca.component.config.Declared;
import org.jmca.component.config.ParameterGroup;
import org.jmca.component.config.Setting;
import org.jmca.component.discovery.Discovery;
import org.jmca.component.select.ComponentReport.Status;
import org.jspecify.annotations.Nullable;

/** The components of one framework, and the choice among them. */
final class FrameworkSelection<M> implements Function<List<String>, SelectionFilter> {
    final Framework<M> framework;
    private final SelectorState state;
    final ParameterGroup parameters;
    private final List<Candidate<M>> ranked = new ArrayList<>();
    private final List<ComponentReport> shadowed = new ArrayList<>();
    private SelectionFilter filter = SelectionFilter.parse(List.of());
    private boolean started;

    FrameworkSelection(Framework<M> framework, SelectorState state) {
        this.framework = framework;
        this.state = state;
        this.parameters = state.parameters.group(framework.name());
    }

    @Nullable
    Candidate<M> find(String name) {
        for (Candidate<M> candidate : ranked) {
            if (candidate.name.equals(name)) {
                return candidate;
            }
        }
        return null;
    }

    <T> Optional<T> offered(Class<T> type) {
        for (Candidate<M> candidate : ranked) {
            if (type.isInstance(candidate.component) && !candidate.hasDroppedOut()) {
                return Optional.of(type.cast(candidate.component));
            }
        }
        return Optional.empty();
    }

    void add(String name, Component<?> found) {
        ranked.add(new Candidate<>(framework, name, found, state));
    }

    void addShadowed(String name, Component<?> found, String reason) {
        shadowed.add(
                new ComponentReport(name, Discovery.originOf(found.getClass()), 0, Status.SHADOWED, reason, List.of()));
    }

    /** Reads the selection, and registers all: the parameters of an excluded component are still known. */
    void register() {
        String help = framework.choice() == Framework.Choice.ONE
                ? "The components to choose one from: a,b for only these, ^a,b for all but these."
                : "The components to use: a,b for only these, ^a,b for all but these.";
        filter = parameters.selection().level(1).map(this).declare(help);
        warnOfBareName();
        for (Candidate<M> candidate : ranked) {
            candidate.register();
            if (candidate.status() == Status.REGISTERED && !filter.admits(candidate.name)) {
                candidate.decide(Status.EXCLUDED, "by " + selection());
            }
            checkDemand(candidate);
        }
        Collections.sort(ranked);
    }

    /** Reads a selection. A shared file may exclude what this installation does not have. */
    @Override
    public SelectionFilter apply(List<String> words) {
        SelectionFilter parsed = SelectionFilter.parse(words);
        for (String name : parsed.names()) {
            if (find(name) == null && !framework.implicit().contains(name)) {
                String text = "there is no " + framework.name() + " component \"" + name + "\"; " + validNames();
                Setting setting = state.parameters.setting(framework.name());
                if (setting == null || setting.isForThisJob() || !parsed.excludes()) {
                    throw new IllegalArgumentException(text);
                }
                state.diagnostics.warn(framework.name() + "=" + parsed + " (from " + setting.origin() + "): " + text);
            }
        }
        return parsed;
    }

    private String validNames() {
        SortedSet<String> names = new TreeSet<>(framework.implicit());
        for (Candidate<M> candidate : ranked) {
            names.add(candidate.name);
        }
        return ranked.isEmpty() ? noneFound() : "the valid ones are " + String.join(", ", names);
    }

    private void warnOfBareName() {
        Setting setting = state.parameters.setting(framework.name());
        if (setting != null
                && setting.source() == Setting.Source.FILE
                && !setting.spelling().toLowerCase(Locale.ROOT).endsWith("select")) {
            String name = framework.name();
            state.diagnostics.warn(setting.origin() + ": write " + name + ".select instead of a bare " + name
                    + ", since in HOCON that value and the settings under " + name + " erase each other");
        }
    }

    void open(Map<Class<?>, Object> services) {
        for (Candidate<M> candidate : ranked) {
            if (candidate.status() == Status.REGISTERED) {
                candidate.open(services);
                checkDemand(candidate);
            }
        }
    }

    private void checkDemand(Candidate<M> candidate) {
        // A SetupException is a problem already, in its own words.
        if (isUnmetDemand(candidate) && !state.diagnostics.problems().contains(candidate.reason())) {
            state.diagnostics.problem(unmetDemand(candidate));
        }
    }

    private boolean isUnmetDemand(Candidate<M> candidate) {
        return candidate.hasDroppedOut() && filter.demands(candidate.name);
    }

    private String unmetDemand(Candidate<M> candidate) {
        return selection() + " asks for " + candidate.fullName() + ", which " + candidate.outcome();
    }

    private String selection() {
        Setting setting = state.parameters.setting(framework.name());
        return framework.name() + "=" + filter + (setting == null ? "" : " (from " + setting.origin() + ")");
    }

    List<Selected<M>> init(Map<Class<?>, Object> services) {
        if (started) {
            throw new IllegalStateException(framework.name() + " is initialized already");
        }
        started = true;
        List<Selected<M>> selected = new ComponentInitializer<>(framework, ranked, services, state).run();
        for (Candidate<M> candidate : ranked) {
            if (isUnmetDemand(candidate)) {
                throw new SetupException(unmetDemand(candidate));
            }
        }
        return selected;
    }

    String whyNone() {
        return ranked.isEmpty() ? noneFound() : "no usable " + framework.name() + " component:" + whyUnused();
    }

    String whyUnused() {
        StringBuilder text = new StringBuilder();
        for (Candidate<M> candidate : ranked) {
            if (!candidate.isOpen()) {
                text.append("\n  ").append(candidate.fullName()).append(' ').append(candidate.outcome());
            }
            if (candidate.status() == Status.EXCLUDED) {
                text.append(filter.excludes() ? "; to try it, remove " : "; to try it, add ")
                        .append(candidate.name);
            }
        }
        return text.toString();
    }

    private String noneFound() {
        return "no " + framework.name() + " component found. Depend on org.jmca:mca-all; on the module path, require"
                + " org.jmca.all; in a shaded jar, merge META-INF/services with the ServicesResourceTransformer."
                + " See docs/embedding.md";
    }

    void addAgreement(Map<String, String> agreement) {
        List<String> names = new ArrayList<>();
        for (Candidate<M> candidate : ranked) {
            if (candidate.isOpen()) {
                names.add(candidate.name);
                addJobWide(candidate.parameters, agreement);
                if (framework.jobWide() || framework.choice() == Framework.Choice.SEVERAL) {
                    String priority = framework.name() + "_" + candidate.name + "_priority";
                    agreement.put(priority, Integer.toString(candidate.priority()));
                }
            }
        }
        addJobWide(parameters, agreement);
        if (framework.jobWide()) {
            agreement.put(framework.name(), String.join(",", names));
        }
    }

    String serving() {
        List<String> names = new ArrayList<>();
        for (Candidate<M> candidate : ranked) {
            if (candidate.status() == Status.SELECTED || candidate.status() == Status.WRAPPED) {
                names.add(candidate.name);
            }
        }
        return String.join(",", names);
    }

    static void addJobWide(ParameterGroup group, Map<String, String> agreement) {
        for (Declared<?> parameter : group.declared()) {
            if (parameter.jobWide()) {
                agreement.put(parameter.name(), parameter.valueText());
            }
        }
    }

    FrameworkReport report() {
        List<ComponentReport> components = new ArrayList<>();
        for (Candidate<M> candidate : ranked) {
            components.add(candidate.report());
        }
        components.addAll(shadowed);
        return new FrameworkReport(framework.name(), ParameterReport.of(parameters), components);
    }
}
