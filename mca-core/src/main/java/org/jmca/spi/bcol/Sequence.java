package org.jmca.spi.bcol;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One step after another. */
final class Sequence implements Step {
    private Step current;
    private @Nullable Supplier<Step> next;

    Sequence(Step first, Supplier<Step> next) {
        this.current = first;
        this.next = next;
    }

    @Override
    public State advance() {
        State state = current.advance();
        if (state != State.DONE || next == null) {
            return state;
        }
        current = next.get();
        next = null;
        if (current instanceof Sequence rest) {
            // Taking its place keeps a long chain from nesting.
            current = rest.current;
            next = rest.next;
        }
        return State.WORKED;
    }
}
