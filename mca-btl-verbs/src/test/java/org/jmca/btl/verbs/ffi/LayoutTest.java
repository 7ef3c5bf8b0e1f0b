package org.jmca.btl.verbs.ffi;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.testng.SkipException;
import org.testng.annotations.Test;

/** Has gcc compute every entry of the tables that the binding works from. */
public class LayoutTest {
    private static final List<String> HEADERS = List.of(
            "errno.h",
            "infiniband/verbs.h",
            "poll.h",
            "stddef.h",
            "stdio.h",
            "sys/eventfd.h",
            "sys/resource.h",
            "time.h");

    @Test(timeOut = 60_000)
    public void tablesMatchTheHeaders() throws Exception {
        if (!Files.exists(Path.of("/usr/bin/gcc")) || !Files.exists(Path.of("/usr/include/infiniband/verbs.h"))) {
            String why = "Skipped the check of the verbs layouts: it needs gcc and libibverbs-dev";
            System.err.println(why);
            throw new SkipException(why);
        }
        Map<String, Integer> ours = expressions();
        assertThat(ours).containsKeys("sizeof(struct ibv_wc)", "offsetof(struct ibv_context, ops.post_send)", "POLLIN");

        List<String> expected = new ArrayList<>();
        StringBuilder source = new StringBuilder();
        HEADERS.forEach(header -> source.append("#include <" + header + ">\n"));
        source.append("int main(void) {\n");
        ours.forEach((expression, value) -> {
            expected.add(expression + " = " + value);
            source.append("printf(\"" + expression + " = %ld\\n\", (long) " + expression + ");\n");
        });
        assertThat(compileAndRun(source + "}\n").lines()).containsExactlyElementsOf(expected);
    }

    /** C expressions, and the values that we take them to have. */
    private static Map<String, Integer> expressions() throws IllegalAccessException {
        Map<String, Integer> values = new LinkedHashMap<>();
        for (var entry : Abi.class.getDeclaredFields()) {
            if (entry.get(null) instanceof Struct(String name, int size)) {
                values.put("sizeof(struct " + name + ")", size);
            } else {
                Field field = (Field) entry.get(null);
                values.put("offsetof(struct " + field.struct() + ", " + field.member() + ")", field.offset());
                values.put("sizeof(((struct " + field.struct() + " *) 0)->" + field.member() + ")", field.size());
            }
        }
        for (var constant : Constants.class.getDeclaredFields()) {
            values.put(constant.getName(), constant.getInt(null));
        }
        return values;
    }

    private static String compileAndRun(String source) throws IOException, InterruptedException {
        Path program = Files.createTempFile("layout", "");
        try {
            run(source, "/usr/bin/gcc", "-x", "c", "-o", program.toString(), "-");
            return run("", program.toString());
        } finally {
            Files.deleteIfExists(program);
        }
    }

    private static String run(String input, String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        try (var in = process.getOutputStream()) {
            in.write(input.getBytes(StandardCharsets.UTF_8));
        }
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
