package org.jmca.core.os;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jmca.spi.job.KernelFile;

/** Finds the cgroups that may limit this process, of version 1 or 2. */
public final class Cgroups {
    private Cgroups() {}

    /** The folders of this process's cgroup and of those above it, innermost first. A container may not see all. */
    public static List<Path> above(Path root, String controller) {
        List<Path> groups = new ArrayList<>();
        for (String line :
                KernelFile.readOrEmpty(root.resolve("proc/self/cgroup")).lines()) {
            String[] parts = line.split(":", 3);
            boolean version2 = parts[1].isEmpty();
            if (version2 || List.of(parts[1].split(",", -1)).contains(controller)) {
                groups.addFirst(root.resolve("sys/fs/cgroup", version2 ? "" : controller));
                try {
                    for (String name : parts[2].split("/", -1)) {
                        if (!name.isEmpty()) {
                            groups.addFirst(groups.getFirst().resolve(name));
                        }
                    }
                } catch (InvalidPathException e) {
                    // The locale cannot encode this group's name. Those above it still count.
                }
            }
        }
        return groups;
    }
}
