package org.jmca.component.select;

import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/** Records for Flight Recorder what became of a component. */
@Name("org.jmca.ComponentDecision")
@Label("Component Decision")
@Category("JMCA")
@StackTrace(false)
final class DecisionEvent extends Event {
    /** Flight Recorder sets this once it writes to disk. Asking the recorder itself would load it in every job. */
    static final String RECORDING_PROPERTY = "jdk.jfr.repository";

    @Label("Component")
    String component = "";

    @Label("Origin")
    String origin = "";

    @Label("Outcome")
    String outcome = "";

    static void record(Candidate<?> candidate) {
        DecisionEvent event = new DecisionEvent();
        event.component = candidate.fullName();
        event.origin = candidate.origin();
        event.outcome = candidate.outcome();
        event.commit();
    }
}
