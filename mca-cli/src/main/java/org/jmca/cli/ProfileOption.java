package org.jmca.cli;

import java.nio.file.Path;
import org.jmca.cli.os.CommandException;
import org.jmca.cli.program.Settings;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --profile}, as a picocli mixin. */
final class ProfileOption {
    @Option(
            names = "--profile",
            paramLabel = "DIR",
            description = "Record where each PE's time goes, into this folder. See \"mca report\".")
    @Nullable
    String folder;

    Settings addTo(Settings settings) {
        if (folder == null) {
            return settings;
        }
        if (folder.isEmpty()) {
            throw CommandException.usage("--profile needs the name of a folder");
        }
        return settings.withProperty(
                Settings.PROFILE_PROPERTY, Path.of(folder).toAbsolutePath().toString());
    }
}
