package org.jmca.spi.bcol;

import java.util.function.Supplier;

/** A started part of a collective. A group may return the same object for every step. */
@FunctionalInterface
public interface Step {
    /** A step that has nothing to do. */
    Step NOTHING = () -> State.DONE;

    /** Goes on as far as it can without waiting. Core calls it until it is done, and polls while it is waiting. */
    State advance();

    /** A step that runs this one, and then the one that {@code next} starts. */
    default Step then(Supplier<Step> next) {
        return new Sequence(this, next);
    }

    /** Where a step stands. */
    enum State {
        /** Nothing could be done. */
        WAITING,
        /** Something was done, and more remains. */
        WORKED,
        /** The results are in place, the sources are free, and peers can finish without another call on this step. */
        DONE
    }
}
