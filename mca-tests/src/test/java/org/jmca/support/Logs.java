package org.jmca.support;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.logging.Logger;

/** Collects what components log, and keeps it off the console, until it is closed. */
public final class Logs implements AutoCloseable {
    private final Queue<String> lines = new ConcurrentLinkedQueue<>();
    private final List<Logger> loggers;

    /** The components have names such as {@code spml/ikrit}. */
    public Logs(List<String> components) {
        this(components, _ -> {});
    }

    /** The listener gets each line on the thread that logs it, and may hold that thread up. */
    public Logs(List<String> components, Consumer<String> listener) {
        loggers = components.stream()
                .map(component -> Logger.getLogger("org.jmca." + component.replace('/', '.')))
                .toList();
        for (Logger logger : loggers) {
            logger.setFilter(entry -> {
                lines.add(entry.getMessage());
                listener.accept(entry.getMessage());
                return false;
            });
        }
    }

    /** A component's lines on all PEs, without their labels. */
    public List<String> of(String component) {
        return after(component + ": ");
    }

    /** A component's lines on one PE, without their labels. */
    public List<String> of(int pe, String component) {
        return after("[PE " + pe + "] " + component + ": ");
    }

    private List<String> after(String label) {
        return lines.stream()
                .filter(line -> line.contains(label))
                .map(line -> line.substring(line.indexOf(label) + label.length()))
                .toList();
    }

    @Override
    public void close() {
        loggers.forEach(logger -> logger.setFilter(null));
    }
}
