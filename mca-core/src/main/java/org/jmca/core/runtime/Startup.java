package org.jmca.core.runtime;

import com.typesafe.config.Config;
import java.util.Map;
import org.jmca.component.Framework;
import org.jmca.component.SetupException;
import org.jmca.component.select.Selector;
import org.jmca.core.lifecycle.Errors;
import org.jmca.core.lifecycle.FailureReporter;
import org.jmca.core.net.Warnings;
import org.jmca.core.os.Processor;
import org.jmca.core.pmi.PeerLost;
import org.jmca.core.pmi.WireComponent;
import org.jmca.core.wireup.CoreSettings;
import org.jmca.core.wireup.Directory;
import org.jmca.core.wireup.OwnCard;
import org.jmca.core.wireup.Wireup;
import org.jmca.spi.job.Card;
import org.jmca.spi.pmi.Launcher;
import org.jmca.stack.Launch;
import org.jspecify.annotations.Nullable;

/** A PE's way from nothing to a running stack: find the launcher, open the components, meet the job, compose. */
public final class Startup {
    private final Launch launch;
    private final Errors errors;
    private final Selector selector;
    private @Nullable Launcher launcher;
    private @Nullable Stack stack;

    private Startup(Launch launch, @Nullable Config config, Errors errors) {
        this.launch = launch;
        this.errors = errors;
        this.selector = Selector.create(
                launch.environment(), launch.properties(), config, launch.components(), CoreSettings.FRAMEWORKS);
    }

    /** Returns the running stack, or throws with everything released. */
    public static Stack join(Launch launch, @Nullable Config config, Errors errors) {
        Startup startup = new Startup(launch, config, errors);
        try {
            return startup.run();
        } catch (RuntimeException | Error e) {
            startup.undo(e);
            if (e.getCause() instanceof PeerLost lost) {
                throw errors.peerFailed(lost.pe(), String.valueOf(e.getMessage()));
            }
            if (e instanceof SetupException) {
                throw errors.error(String.valueOf(e.getMessage()));
            }
            throw e;
        }
    }

    /** Returns the running stack, or tells the user and ends the job. Null means that this process lives on. */
    public static @Nullable Stack joinOrExit(Launch launch, @Nullable Config config, Errors errors) {
        Startup startup = new Startup(launch, config, errors);
        try {
            return startup.run();
        } catch (RuntimeException | Error e) {
            startup.exitAfter(e);
            return null;
        }
    }

    private Stack run() {
        var _ = Processor.current(); // It refuses an unknown one before the first system call.
        CoreSettings settings = CoreSettings.declare(selector);
        Launcher link = findLauncher();
        launcher = link;
        selector.labelLogs("PE " + link.myPe());
        String pretendedHost = launch.environment().get(Launch.HOST_VARIABLE);
        OwnCard card = new OwnCard(link.myPe(), link.nPes(), link.singleMachine(), pretendedHost);
        for (Framework<?> framework : selector.frameworks()) {
            if (framework.moduleType() != Launcher.class) {
                selector.open(framework, Map.of(Card.class, card));
            }
        }
        var problems = selector.problems();
        Warnings warnings = new Warnings(link);
        selector.onWarning(warnings::warn);
        var claims = new Wireup.Claims(selector.agreement(), problems, warnings.take());
        Directory map = Wireup.join(link, card, claims, warnings::showAll);
        Stack composing = new Stack(launch, selector, link, map, warnings, errors);
        stack = composing;
        composing.compose(settings);
        return composing;
    }

    private Launcher findLauncher() {
        selector.open(Launcher.FRAMEWORK, Map.of());
        return selector.init(Launcher.FRAMEWORK, Map.of()).getFirst().module();
    }

    private void undo(Throwable cause) {
        if (stack != null) {
            stack.lifecycle().abort("it could not start: " + cause.getMessage());
            stack.lifecycle().close();
        } else {
            selector.close();
        }
    }

    private void exitAfter(Throwable cause) {
        if (stack != null) {
            stack.lifecycle().exitAfter(cause);
            return;
        }
        String text = FailureReporter.explain(cause, errors);
        if (launcher == null) {
            WireComponent.reportUnjoined(launch.environment(), text);
        } else {
            new FailureReporter(launcher, errors).reportAndAbort(text);
        }
        selector.close();
        launch.exit().accept(1);
    }
}
