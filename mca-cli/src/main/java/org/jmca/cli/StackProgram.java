package org.jmca.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jmca.cli.info.InfoText;
import org.jmca.cli.launch.PeNames;
import org.jmca.component.select.ComponentReport;
import org.jmca.component.select.FrameworkReport;
import org.jmca.shmem.Codec;
import org.jmca.shmem.Shmem;
import org.jmca.spi.sbgp.Subgroup;
import org.jmca.stack.Composition;

/** The PEs of {@code mca stack}: each describes its own stack, and PE 0 prints all, once for those that are alike. */
final class StackProgram {
    private final Shmem shmem;
    private final Composition stack;
    private final StringBuilder text = new StringBuilder();

    private StackProgram(Shmem shmem) {
        this.shmem = shmem;
        this.stack = shmem.module(Composition.class).orElseThrow();
    }

    static void main() {
        Shmem.run(shmem -> new StackProgram(shmem).print());
    }

    private void print() {
        text.append("Hosts\n");
        PeNames.group(stack.peers().stream().map(Composition.Peer::host).toList())
                .forEach((host, pes) -> text.append("  " + host + ": " + PeNames.of(pes) + "\n"));
        PeNames.group(gather(components()))
                .forEach((table, pes) -> text.append("\nComponents of " + PeNames.of(pes) + "\n" + table));
        text.append("\nTransports\n");
        gather(transports()).forEach(text::append);
        text.append("\nCollective levels, leaders first\n");
        List<List<String>> collectives = stack.levels().stream()
                .map(level -> gather(Objects.requireNonNullElse(level.collectives(), "")))
                .toList();
        if (shmem.myPe() == 0) {
            tree(collectives);
            IO.print(text);
        }
    }

    private String components() {
        StringBuilder table = new StringBuilder();
        for (FrameworkReport framework : stack.frameworks()) {
            for (ComponentReport component : framework.components()) {
                String row = "  %-16s %4d  %-9s %s"
                        .formatted(
                                framework.name() + "/" + component.name(),
                                component.priority(),
                                InfoText.word(component.status()),
                                component.reason());
                table.append(row.stripTrailing()).append('\n');
            }
        }
        return table.toString();
    }

    private String transports() {
        List<String> routes = new ArrayList<>();
        PeNames.group(stack.peers().stream().map(Composition.Peer::transport).toList())
                .forEach((transport, pes) -> {
                    if (!pes.equals(List.of(shmem.myPe()))) {
                        routes.add(transport + " to " + PeNames.of(pes));
                    }
                });
        return "  PE " + shmem.myPe() + ": " + (routes.isEmpty() ? "no peers" : String.join("; ", routes)) + "\n";
    }

    private void tree(List<List<String>> collectives) {
        if (stack.levels().isEmpty()) {
            text.append("  none\n");
        }
        branch(IntStream.range(0, shmem.nPes()).boxed().toList(), stack.levels().size() - 1, "  ", collectives);
    }

    /** Prints the groups that these PEs lead at a level, each above the groups that its own members lead. */
    private void branch(List<Integer> pes, int depth, String indent, List<List<String>> collectives) {
        if (depth < 0) {
            return;
        }
        Composition.Level level = stack.levels().get(depth);
        List<Integer> ungrouped = new ArrayList<>(pes);
        for (Subgroup group : level.groups()) {
            if (ungrouped.contains(group.pes().getFirst())) {
                ungrouped.removeAll(group.pes());
                String bcol = collectives.get(depth).get(group.pes().getFirst());
                text.append(indent + "sbgp/" + level.subgrouper() + " " + group.label() + ": " + PeNames.of(group.pes())
                        + (bcol.isEmpty() ? "" : ", by bcol/" + bcol) + "\n");
                branch(group.pes(), depth - 1, indent + "  ", collectives);
            }
        }
        if (depth < stack.levels().size() - 1) {
            branch(ungrouped, depth - 1, indent, collectives);
        }
    }

    /** Every PE's text on PE 0, and nothing elsewhere. */
    private List<String> gather(String mine) {
        return shmem.world().objects(Codec.strings()).gather(mine, 0);
    }
}
