package org.jmca.cli.program;

import static java.lang.foreign.ValueLayout.ADDRESS;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jmca.cli.os.CommandException;
import org.jmca.core.os.Libc;

/**
 * How to start one PE.
 *
 * @param command the executable and its arguments
 * @param environment variables to set beside those of this process
 */
public record Invocation(List<String> command, Map<String, String> environment) {
    /**
     * Replaces this process, which keeps its id and its descriptors: a child would lose the launcher's socket.
     *
     * @return only if that fails, the reason to throw
     */
    public CommandException exec() {
        Map<String, String> variables = new HashMap<>(System.getenv());
        variables.putAll(environment);
        List<String> pairs = new ArrayList<>();
        variables.forEach((name, value) -> pairs.add(name + "=" + value));
        try (Arena arena = Arena.ofConfined()) {
            long result = Libc.EXECVPE.call(
                    arena.allocateFrom(command.getFirst()).address(), vector(arena, command), vector(arena, pairs));
            return CommandException.usage("cannot run " + command.getFirst() + ": " + Libc.describe(result));
        }
    }

    private static long vector(Arena arena, List<String> strings) {
        MemorySegment pointers = arena.allocate(ADDRESS, strings.size() + 1L);
        for (int i = 0; i < strings.size(); i++) {
            pointers.setAtIndex(ADDRESS, i, arena.allocateFrom(strings.get(i)));
        }
        return pointers.address();
    }
}
