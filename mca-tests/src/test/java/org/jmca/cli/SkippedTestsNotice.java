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
        if (!classes.isEmpty() && System.getProperty("system") == null) {
            IO.println("Skipped the system tests of " + String.join(", ", classes) + "; -Dsystem runs them.");
        }
    }
}
