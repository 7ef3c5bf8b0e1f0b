package org.jmca.component.config;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Holds errors and warnings until a job exists that can report each of them once. */
public final class Diagnostics {
    private final Set<String> problems = new LinkedHashSet<>();
    private final Set<String> refusals = new LinkedHashSet<>();
    private final Set<String> heldWarnings = new LinkedHashSet<>();
    private @Nullable Consumer<String> listener;

    /** Records a mistake that stops start-up. */
    public synchronized void problem(String text) {
        problems.add(text);
    }

    /** Records why a component stops start-up. It is listed last, since a mistake such as a typo may be its cause. */
    public synchronized void refusal(String text) {
        refusals.add(text);
    }

    /** Records a mistake that stops start-up if it is {@code fatal}, and else is a warning. */
    public void complain(boolean fatal, String text) {
        if (fatal) {
            problem(text);
        } else {
            warn(text);
        }
    }

    public void warn(String text) {
        Consumer<String> target;
        synchronized (this) {
            target = listener;
            if (target == null) {
                heldWarnings.add(text);
                return;
            }
        }
        target.accept(text);
    }

    public synchronized List<String> problems() {
        Set<String> all = new LinkedHashSet<>(problems);
        all.addAll(refusals);
        return List.copyOf(all);
    }

    /** Hands over the warnings so far, and all later ones. */
    public void onWarning(Consumer<String> target) {
        List<String> held;
        synchronized (this) {
            listener = target;
            held = List.copyOf(heldWarnings);
            heldWarnings.clear();
        }
        held.forEach(target);
    }
}
