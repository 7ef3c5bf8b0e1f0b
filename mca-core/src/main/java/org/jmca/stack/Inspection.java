package org.jmca.stack;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jmca.component.Framework;
import org.jmca.component.select.FrameworkReport;
import org.jmca.component.select.Selector;
import org.jmca.core.wireup.CoreSettings;
import org.jmca.core.wireup.OwnCard;
import org.jmca.spi.job.Card;

/**
 * What a PE would find here, without a job: every component is registered and opened, but none is initialized.
 *
 * @param frameworks the components and parameters
 * @param problems the mistakes that would stop a job
 * @param warnings what a job would warn of
 */
public record Inspection(List<FrameworkReport> frameworks, List<String> problems, List<String> warnings) {
    /** Copies the lists. */
    public Inspection {
        frameworks = List.copyOf(frameworks);
        problems = List.copyOf(problems);
        warnings = List.copyOf(warnings);
    }

    /** Looks at the components and settings of these surroundings. */
    public static Inspection report(Launch launch) {
        try (Selector selector = Selector.create(
                launch.environment(), launch.properties(), null, launch.components(), CoreSettings.FRAMEWORKS)) {
            CoreSettings.declare(selector);
            Card card = new OwnCard(0, 1, true, launch.environment().get(Launch.HOST_VARIABLE));
            for (Framework<?> framework : selector.frameworks()) {
                selector.open(framework, Map.of(Card.class, card));
            }
            List<String> problems = selector.problems();
            List<String> warnings = new ArrayList<>();
            selector.onWarning(warnings::add);
            return new Inspection(selector.report(), problems, warnings);
        }
    }
}
