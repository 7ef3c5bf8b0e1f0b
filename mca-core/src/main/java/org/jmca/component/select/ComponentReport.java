package org.jmca.component.select;

import java.util.List;

/**
 * What became of a component.
 *
 * @param name its name; for one that was {@linkplain Status#REJECTED rejected}, the name of its file
 * @param origin the jar or folder that it came from
 * @param priority the priority in force
 * @param status how far it got
 * @param reason why it won, lost, declined or failed; empty if nothing is decided
 * @param parameters those that it declared
 */
public record ComponentReport(
        String name, String origin, int priority, Status status, String reason, List<ParameterReport> parameters) {
    /** Copies the list. */
    public ComponentReport {
        parameters = List.copyOf(parameters);
    }

    /** How far a component got. */
    public enum Status {
        /** It has declared its parameters. */
        REGISTERED,
        /** It has opened, and can serve here. */
        USABLE,
        /** Its module serves. */
        SELECTED,
        /** Its module serves behind another component's. */
        WRAPPED,
        /** It is usable, but a better one serves. */
        LOST,
        /** The framework's selection leaves it out. */
        EXCLUDED,
        /** It said that it cannot serve here. */
        DECLINED,
        /** It threw. */
        FAILED,
        /** Another component of its name was found first. */
        SHADOWED,
        /** It could not be loaded. */
        REJECTED
    }
}
