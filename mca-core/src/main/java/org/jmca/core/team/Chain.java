package org.jmca.core.team;

import java.util.List;
import java.util.function.Supplier;
import org.jmca.spi.bcol.Step;
import org.jspecify.annotations.Nullable;

/** Steps that run one after another, each started when the one before it is done. */
final class Chain implements Step {
    static final Step NOTHING = () -> State.DONE;

    private final Supplier<Step>[] links;
    private int next;
    private @Nullable Step current;

    @SuppressWarnings({"unchecked", "rawtypes"})
    Chain(List<Supplier<Step>> links) {
        this.links = links.toArray(new Supplier[0]);
    }

    /** Goes back to the first step, so that a chain can be used again. */
    Step restart() {
        next = 0;
        current = null;
        return this;
    }

    @Override
    public State advance() {
        State state = State.WAITING;
        while (true) {
            if (current == null) {
                if (next == links.length) {
                    return State.DONE;
                }
                current = links[next++].get();
            }
            State now = current.advance();
            if (now != State.DONE) {
                return now == State.WORKED ? now : state;
            }
            current = null;
            state = State.WORKED;
        }
    }
}
