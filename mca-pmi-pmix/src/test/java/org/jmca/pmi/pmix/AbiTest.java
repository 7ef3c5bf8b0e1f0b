package org.jmca.pmi.pmix;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.testng.SkipException;
import org.testng.annotations.Test;

/** Compares every constant of {@link Abi} with what gcc makes of libpmix's header. */
public class AbiTest {
    @Test(timeOut = 60_000)
    public void everyConstantMatchesTheHeader() throws Exception {
        Path include = headers();
        StringBuilder source = new StringBuilder("#include <stddef.h>\n#include <stdio.h>\n#include <pmix.h>\n");
        source.append("int main(void) {\n");
        List<String> expected = new ArrayList<>();
        for (Field field : Abi.class.getDeclaredFields()) {
            String format = field.getType() == String.class ? "%s\\n\", (" : "%d\\n\", (int) (";
            source.append("printf(\"" + field.getName() + " " + format + inC(field.getName()) + "));\n");
            expected.add(field.getName() + " " + field.get(null));
        }
        source.append("}\n");

        Path folder = Files.createDirectories(Path.of("target", "abi"));
        Path program = folder.resolve("abi");
        Path file = Files.writeString(folder.resolve("abi.c"), source);
        run("gcc", "-I", include.toString(), "-o", program.toString(), file.toString());

        assertThat(expected).hasSizeGreaterThan(20);
        assertThat(run(program.toString()).lines()).containsExactlyElementsOf(expected);
    }

    /** PROC_SIZE is the size of pmix_proc_t, PROC_RANK the offset of its rank, and PMIX_ names are the header's. */
    private static String inC(String name) {
        if (name.startsWith("PMIX_")) {
            return name;
        }
        String[] parts = name.toLowerCase(Locale.ROOT).split("_", 2);
        String type = "pmix_" + parts[0] + "_t";
        return parts[1].equals("size") ? "sizeof(" + type + ")" : "offsetof(" + type + ", " + parts[1] + ")";
    }

    private static Path headers() {
        return Stream.of(
                        "/usr/lib/x86_64-linux-gnu/pmix2/include",
                        "/usr/lib/aarch64-linux-gnu/pmix2/include",
                        "/usr/include")
                .map(Path::of)
                .filter(folder -> Files.exists(folder.resolve("pmix.h")) && Files.exists(Path.of("/usr/bin/gcc")))
                .findFirst()
                .orElseThrow(() -> new SkipException("needs gcc and libpmix-dev"));
    }

    static String run(String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
