package org.jmca.cli.os;

import java.lang.foreign.Arena;
import java.util.List;
import org.jmca.core.os.Libc;

/** A file that is on no disk. It lasts as long as this process, also past an exec, and no other user can open it. */
public final class MemoryFile {
    private MemoryFile() {}

    /** Stores each {@link RawText} with a zero byte after it, and returns the file's path. */
    public static String of(List<String> strings) {
        byte[] content = RawText.encode(String.join("\0", strings) + "\0");
        try (Arena arena = Arena.ofConfined()) {
            long descriptor = Libc.MEMFD_CREATE.call(RawText.allocate(arena, "mca"), 0);
            long result = descriptor < 0 ? descriptor : Descriptors.write((int) descriptor, content, 0, content.length);
            if (result < 0) {
                throw CommandException.failure("cannot make a file in memory: " + Libc.describe(result));
            }
            return "/proc/" + ProcessHandle.current().pid() + "/fd/" + descriptor;
        }
    }
}
