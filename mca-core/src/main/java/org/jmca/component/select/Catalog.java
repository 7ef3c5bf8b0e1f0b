package org.jmca.component.select;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jmca.component.Framework;
import org.jmca.component.config.Names;
import org.jmca.component.discovery.Found;
import org.jmca.component.discovery.Rejected;
import org.jmca.component.select.ComponentReport.Status;
import org.jspecify.annotations.Nullable;

/** Sorts the components that were found into frameworks. Of two with one name, the first stays. */
final class Catalog {
    private final Shared shared;
    private final Map<String, Contest<?>> known = new LinkedHashMap<>();
    private final Map<String, Contest<?>> added = new TreeMap<>();
    private final List<String> givenNames = new ArrayList<>();
    private final List<Rejected> rejected = new ArrayList<>();

    Catalog(List<Framework<?>> frameworks, Shared shared) {
        this.shared = shared;
        for (Framework<?> framework : frameworks) {
            known.put(framework.name(), new Contest<>(framework, shared));
        }
    }

    /** Adds one. A component that was {@code given} replaces a discovered one on purpose, so without a warning. */
    void add(Found found, boolean given) {
        Framework<?> framework;
        String name;
        try {
            framework = Objects.requireNonNull(found.component().framework(), "framework() returned null");
            name = Objects.requireNonNull(found.component().name(), "name() returned null");
            Objects.requireNonNull(framework.name(), "its framework has no name");
        } catch (Throwable e) {
            reject(new Rejected(found.origin(), Rejected.explain(e)));
            return;
        }
        String fullName = framework.name() + "/" + name;
        String flaw = flaw(framework, name);
        if (flaw != null) {
            reject(new Rejected(found.origin(), fullName + ": " + flaw));
            return;
        }
        Contest<?> contest = find(framework.name());
        if (contest == null) {
            contest = new Contest<>(framework, shared);
            added.put(framework.name(), contest);
        }
        Candidate<?> first = contest.find(name);
        if (first == null) {
            contest.add(name, found);
        } else {
            String reason = "the one from " + first.origin() + " was found first";
            contest.addShadowed(name, found, reason);
            if (given || !givenNames.contains(fullName)) {
                shared.diagnostics.warn("ignoring " + fullName + " from " + found.origin() + ": " + reason);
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
        Contest<?> contest = find(framework.name());
        if (contest != null
                && contest.framework() != framework
                && !contest.framework().equals(framework)) {
            return "another framework has that name. If both are meant to be one, put the jar that defines it on"
                    + " the application's path";
        }
        return null;
    }

    void reject(Rejected plugin) {
        rejected.add(plugin);
        shared.diagnostics.warn("cannot load from " + plugin.origin() + ": " + plugin.reason());
    }

    @Nullable
    Contest<?> find(String framework) {
        return known.containsKey(framework) ? known.get(framework) : added.get(framework);
    }

    boolean isKnown(Framework<?> framework) {
        return known.containsKey(framework.name());
    }

    List<Contest<?>> contests() {
        List<Contest<?>> all = new ArrayList<>(known.values());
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
