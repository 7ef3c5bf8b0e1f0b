package org.jmca.component.select;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import org.jmca.component.config.Diagnostics;
import org.jmca.component.config.Parameters;

/** What all candidates of one selector have in common. */
final class SelectorState {
    final Map<String, String> environment;
    final Parameters parameters;
    final Diagnostics diagnostics;

    /** The components whose {@code close} is still to be called, latest first. */
    final Deque<Candidate<?>> opened = new ArrayDeque<>();

    /** The components whose {@code fini} is still to be called, latest first. */
    final Deque<Candidate<?>> initialized = new ArrayDeque<>();

    volatile String logLabel = "";

    SelectorState(Map<String, String> environment, Parameters parameters, Diagnostics diagnostics) {
        this.environment = environment;
        this.parameters = parameters;
        this.diagnostics = diagnostics;
    }
}
