package org.jmca.testkit;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jmca.component.Component;
import org.jmca.shmem.Program;
import org.jmca.shmem.Shmem;
import org.jmca.stack.Launch;

/** One PE of a test job: its surroundings, and what its main thread does. */
final class PeThread {
    private final Execution execution;
    final int pe;
    final TestLauncher launcher;
    private final Launch launch;

    interface Body {
        void run(PeThread pe) throws Exception;
    }

    PeThread(
            Execution execution,
            int pe,
            String host,
            Map<String, String> environment,
            Map<String, String> parameters,
            List<Component<?>> components) {
        this.execution = execution;
        this.pe = pe;
        this.launcher = new TestLauncher(execution, pe);
        Map<String, String> variables = new HashMap<>(environment);
        variables.putIfAbsent(Launch.HOST_VARIABLE, host);
        Map<String, String> properties = new HashMap<>(Map.of("mca.pmi", launcher.name()));
        parameters.forEach((name, value) -> properties.put("mca." + name, value));
        List<Component<?>> all = new ArrayList<>(components);
        all.add(launcher);
        this.launch = new Launch(variables, properties, all, execution::exited);
    }

    void main(Body body) {
        launch.run(() -> {
            try {
                body.run(this);
            } catch (Throwable thrown) {
                execution.threw(pe, thrown);
            } finally {
                execution.ended(this);
            }
        });
    }

    /** Does what {@code Shmem.run} does, but keeps an exception where that prints it. */
    void run(Program program) {
        try (Shmem shmem = Shmem.init()) {
            try {
                program.run(shmem);
            } catch (Throwable thrown) {
                execution.threw(pe, thrown);
                shmem.abort(thrown);
            }
        }
    }
}
