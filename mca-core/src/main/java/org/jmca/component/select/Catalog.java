package org.jmca.component.select;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jmca.component.Component;
import org.jmca.component.Framework;
import org.jmca.component.config.Names;
import org.jmca.component.discovery.Discovery;
import org.jmca.component.discovery.Rejected;
import org.jmca.component.select.ComponentReport.Status;
import org.jspecify.annotations.Nullable;

/** Sorts the components that were found into frameworks. Of two with one name, the first stays. */
final class Catalog {
    private final SelectorState state;
    private final Map<String, FrameworkSelection<?>> known = new LinkedHashMap<>();
    private final Map<String, FrameworkSelection<?>> added = new TreeMap<>();
    private final List<String> givenNames = new ArrayList<>();
    private final List<Rejected> rejected = new ArrayList<>();

    Catalog(List<Framework<?>> frameworks, SelectorState state) {
        this.state = state;
        for (Framework<?> framework : frameworks) {
            known.put(framework.name(), new FrameworkSelection<>(framework, state));
        }
    }

    /** Adds one. A component that was {@code given} replaces a discovered one on purpose, so without a warning. */
    void add(Component<?> found, boolean given) {
        Framework<?> framework;
        String name;
        try {
            framework = Objects.requireNonNull(found.framework(), "framework() returned null");
            name = Objects.requireNonNull(found.name(), "name() returned null");
            Objects.requireNonNull(framework.name(), "its framework has no name");
        } catch (Throwable e) {
            reject(new Rejected(Discovery.originOf(found.getClass()), Rejected.explain(e)));
            return;
        }
        String fullName = framework.name() + "/" + name;
        String flaw = flaw(framework, name);
        if (flaw != null) {
            reject(new Rejected(Discovery.originOf(found.getClass()), fullName + ": " + flaw));
            return;
        }
        FrameworkSelection<?> selection = find(framework.name());
        if (selection == null) {
            selection = new FrameworkSelection<>(framework, state);
            added.put(framework.name(), selection);
        }
        Candidate<?> first = selection.find(name);
        if (first == null) {
            selection.add(name, found);
        } else {
            String reason = "the one from " + first.origin() + " was found first";
            selection.addShadowed(name, found, reason);
            if (given || !givenNames.contains(fullName)) {
                state.diagnostics.warn(
                        "ignoring " + fullName + " from " + Discovery.originOf(found.getClass()) + ": " + reason);
            }
        }
        if (given) {
            givenNames.add(fullName);
        }
    }

    @SuppressWarnings("ReferenceEquality") // A record's equals is slow to link, and rarely needed here.
    private @Nullable String flaw(Framework<?> framework, String name) {
        if (!Names.isWord(framework.name()) || !Names.isWord(name)) {
            return "the names of frameworks and components must be lower-case letters and digits";
        }
        if (framework.name().equals(FrameworkReport.PLUGINS)
                || framework.implicit().contains(name)) {
            return "that name is reserved";
        }
        FrameworkSelection<?> selection = find(framework.name());
        if (selection != null && selection.framework != framework && !selection.framework.equals(framework)) {
            return "another framework has that name. If both are meant to be one, put the jar that defines it on"
                    + " the application's path";
        }
        return null;
    }

    void reject(Rejected plugin) {
        rejected.add(plugin);
        state.diagnostics.warn("cannot load from " + plugin.origin() + ": " + plugin.reason());
    }

    @Nullable
    FrameworkSelection<?> find(String framework) {
        return known.containsKey(framework) ? known.get(framework) : added.get(framework);
    }

    boolean isKnown(Framework<?> framework) {
        return known.containsKey(framework.name());
    }

    List<FrameworkSelection<?>> selections() {
        List<FrameworkSelection<?>> all = new ArrayList<>(known.values());
        all.addAll(added.values());
        return all;
    }

    List<ComponentReport> reportRejected() {
        List<ComponentReport> reports = new ArrayList<>();
        for (Rejected plugin : rejected) {
            String origin = plugin.origin();
            String file = origin.substring(origin.lastIndexOf('/', origin.length() - 2) + 1);
            reports.add(new ComponentReport(file, origin, 0, Status.REJECTED, plugin.reason(), List.of()));
        }
        return reports;
    }
}
