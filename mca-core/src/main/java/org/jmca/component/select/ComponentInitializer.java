package org.jmca.component.select;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jmca.component.Declined;
import org.jmca.component.Framework;
import org.jmca.component.InitContext;
import org.jmca.component.select.ComponentReport.Status;

/** Initializes one framework's candidates, best first, and lets them wrap those that rank lower. */
final class ComponentInitializer<M> {
    private final Framework<M> framework;
    private final List<Candidate<M>> ranked;
    private final Map<Class<?>, Object> services;
    private final SelectorState state;
    private final Map<Candidate<M>, Candidate<M>> wrapperOf = new HashMap<>();

    ComponentInitializer(
            Framework<M> framework, List<Candidate<M>> ranked, Map<Class<?>, Object> services, SelectorState state) {
        this.framework = framework;
        this.ranked = ranked;
        this.services = services;
        this.state = state;
    }

    List<Selected<M>> run() {
        List<Candidate<M>> winners = bestFrom(0);
        List<Selected<M>> selected = new ArrayList<>();
        for (Candidate<M> candidate : ranked) {
            Candidate<M> wrapper = wrapperOf.get(candidate);
            if (winners.contains(candidate)) {
                candidate.decide(Status.SELECTED, picksOne() ? "it ranks first of the usable" : "it is usable");
                selected.add(new Selected<>(candidate.name, candidate.module()));
            } else if (wrapper != null) {
                candidate.decide(Status.WRAPPED, "it serves behind " + wrapper.name);
            } else if (candidate.status() == Status.USABLE) {
                Candidate<M> winner = winners.getFirst();
                candidate.decide(Status.LOST, winner.name + " ranks higher, at priority " + winner.priority());
            }
        }
        return List.copyOf(selected);
    }

    private boolean picksOne() {
        return framework.choice() == Framework.Choice.ONE;
    }

    /** Initializes those that would serve if none ranked above {@code rank}. */
    private List<Candidate<M>> bestFrom(int rank) {
        List<Candidate<M>> best = new ArrayList<>();
        for (int i = rank; i < ranked.size() && (best.isEmpty() || !picksOne()); i++) {
            if (initIfFree(i)) {
                best.add(ranked.get(i));
            }
        }
        return best;
    }

    private boolean initIfFree(int rank) {
        Candidate<M> candidate = ranked.get(rank);
        if (wrapperOf.containsKey(candidate)) {
            return false;
        }
        Wrapping context = new Wrapping(rank);
        boolean ready = candidate.init(context);
        context.over = true;
        if (!ready) {
            // What a wrapper took before it dropped out can still serve by itself.
            for (Candidate<M> taken : context.taken) {
                wrapperOf.remove(taken);
            }
        }
        return ready;
    }

    private final class Wrapping extends PhaseContext implements InitContext<M> {
        private final int rank;
        private final List<Candidate<M>> taken = new ArrayList<>();
        private boolean over;

        Wrapping(int rank) {
            super(services, state.environment, ranked.get(rank).log());
            this.rank = rank;
        }

        @Override
        public M wrap(String name) throws Declined {
            checkPhase();
            String refusal = "it wraps " + framework.name() + "/" + name + ", which ";
            for (int i = 0; i < ranked.size(); i++) {
                Candidate<M> inner = ranked.get(i);
                if (!inner.name.equals(name)) {
                    continue;
                }
                if (i > rank && initIfFree(i)) {
                    return take(inner);
                }
                if (!inner.isOpen()) {
                    throw new Declined(refusal + "is out (" + inner.outcome() + ")");
                }
                throw new Declined(refusal + (i > rank ? "is wrapped already" : "does not rank lower"));
            }
            throw new Declined(refusal + "is not installed");
        }

        @Override
        public List<M> wrapLower() throws Declined {
            checkPhase();
            List<M> modules = new ArrayList<>();
            for (Candidate<M> inner : bestFrom(rank + 1)) {
                modules.add(take(inner));
            }
            if (modules.isEmpty()) {
                throw new Declined("there is no usable " + framework.name() + " component of lower rank to wrap");
            }
            return List.copyOf(modules);
        }

        private M take(Candidate<M> inner) {
            wrapperOf.put(inner, ranked.get(rank));
            taken.add(inner);
            return inner.module();
        }

        private void checkPhase() {
            if (over) {
                throw new IllegalStateException("a component can wrap another only during its own init");
            }
        }
    }
}
