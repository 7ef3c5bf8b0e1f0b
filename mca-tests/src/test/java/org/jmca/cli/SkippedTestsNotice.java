package org.jmca.cli;

import java.util.List;
import org.testng.ISuite;
import org.testng.ISuiteListener;

/** Says which tests a build without {@code -Dsystem} has left out. */
public final class SkippedTestsNotice implements ISuiteListener {
    @Override
    public void onFinish(ISuite suite) {
        List<String> classes = suite.getExcludedMethods().stream()
                .map(method -> method.getRealClass().getSimpleName())
                .distinct()
                .sorted()
                .toList();
        if (!classes.isEmpty()) {
            IO.println(
                    "Skipped the system tests of " + String.join(", ", classes)
                            + ": they need root, QEMU, Slurm, MPI, gigabytes or much time. -Dsystem runs them, as .ci/run does.");
        }
    }
}
