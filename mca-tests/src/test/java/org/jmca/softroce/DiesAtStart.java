package org.jmca.softroce;

import java.time.Duration;
import java.util.List;
import org.jmca.component.Component;
import org.jmca.component.Declined;
import org.jmca.component.Framework;
import org.jmca.component.InitContext;
import org.jmca.shmem.PeerFailedException;
import org.jmca.shmem.Shmem;
import org.jmca.spi.amo.Atomics;
import org.jmca.spi.job.Job;
import org.jmca.stack.Launch;

/**
 * PE 1 is stopped for a while and then killed, at the worst time: it has left the launcher's last fence and has never
 * polled. That is when the layer above the transports starts, so this poses as a component of that layer.
 */
public final class DiesAtStart implements Component<Atomics> {
    private static final Duration PAUSE = Duration.ofSeconds(10);

    private DiesAtStart() {}

    public static void main(String[] args) {
        Launch own = Launch.current();
        new Launch(own.environment(), own.properties(), List.of(new DiesAtStart()), own.exit()).run(() -> {
            try {
                Shmem.init().close();
            } catch (PeerFailedException e) {
                System.out.println("init named PE " + e.pe() + " at " + System.currentTimeMillis());
            }
        });
    }

    @Override
    public Framework<Atomics> framework() {
        return Atomics.FRAMEWORK;
    }

    @Override
    public String name() {
        return "dying";
    }

    @Override
    public int defaultPriority() {
        return 1000;
    }

    @Override
    public Atomics init(InitContext<Atomics> context) throws Declined {
        if (context.get(Job.class).myPe() == 1) {
            Shell.run("kill -STOP $PPID; sleep " + PAUSE.toSeconds() + "; date '+ending at %s%3N'; kill -KILL $PPID");
        }
        throw new Declined("it has no atomics");
    }
}
