package org.jmca.cli;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.jmca.component.Component;
import org.jmca.component.Context;
import org.jmca.component.Declined;
import org.jmca.component.Framework;
import org.jmca.component.InitContext;
import org.jmca.component.Registrar;
import org.jmca.core.os.Threads;
import org.jmca.shmem.LongArray;
import org.jmca.shmem.Shmem;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Card;
import org.jmca.stack.Launch;
import org.jmca.support.BundledComponents;

/**
 * Calls {@code exit} while other threads are busy, under plugins that print their last phases. The arguments are the
 * bundled transport that is disguised as a plugin, for how many milliseconds its {@code close} dawdles, and the status.
 */
public final class ExitProgram {
    private ExitProgram() {}

    public static void main(String[] arguments) {
        Launch own = Launch.current();
        List<Component<?>> plugins =
                List.of(new Disguised(arguments[0], Duration.ofMillis(Long.parseLong(arguments[1]))), new Bystander());
        new Launch(own.environment(), own.properties(), plugins, own.exit())
                .run(() -> Shmem.run(shmem -> run(shmem, Integer.parseInt(arguments[2]))));
    }

    private static void run(Shmem shmem, int status) throws InterruptedException {
        LongArray array = shmem.allocateLongs(2);
        int other = 1 - shmem.myPe();
        CountDownLatch busy = new CountDownLatch(3);
        List<Runnable> work = List.of(
                () -> array.set(0, array.get(1)),
                () -> array.on(other).put(1, 1),
                () -> array.on(other).getAndAdd(1, 1));
        for (Runnable step : work) {
            Thread.ofPlatform().start(() -> {
                step.run();
                busy.countDown();
                while (true) {
                    step.run();
                    Thread.yield();
                }
            });
        }
        busy.await();
        shmem.world().sync();
        if (shmem.myPe() == 0) {
            shmem.exit(status);
        }
        shmem.world().sync();
    }

    /** A component of a framework of its own. */
    private static final class Bystander implements Component<Runnable> {
        @Override
        public Framework<Runnable> framework() {
            return new Framework<>("bystanders", Runnable.class, Framework.Choice.ONE, false);
        }

        @Override
        public String name() {
            return "one";
        }

        @Override
        public int defaultPriority() {
            return 0;
        }

        @Override
        public Runnable init(InitContext<Runnable> context) {
            return () -> {};
        }

        @Override
        public void fini() {
            IO.println(System.getenv("JMCA_PE") + " bystander fini");
        }

        @Override
        public void close() {
            IO.println(System.getenv("JMCA_PE") + " bystander close");
        }
    }

    /** Takes the place of a bundled transport, and does all that its {@code fini} and {@code close} do. */
    private static final class Disguised implements Component<Transport> {
        private final Component<Transport> real;
        private final Duration dawdling;
        private int pe;

        Disguised(String name, Duration dawdling) {
            this.real = BundledComponents.component(Transport.FRAMEWORK, name);
            this.dawdling = dawdling;
        }

        @Override
        public Framework<Transport> framework() {
            return Transport.FRAMEWORK;
        }

        @Override
        public String name() {
            return real.name();
        }

        @Override
        public int defaultPriority() {
            return 1000;
        }

        @Override
        public void register(Registrar registrar) throws Declined {
            real.register(registrar);
        }

        @Override
        public void open(Context context) throws Declined {
            pe = context.get(Card.class).myPe();
            real.open(context);
        }

        @Override
        public Transport init(InitContext<Transport> context) throws Declined {
            return real.init(context);
        }

        @Override
        public void fini() {
            real.fini();
            IO.println(pe + " transport fini");
        }

        @Override
        public void close() {
            real.close();
            Threads.waitUntil(() -> false, dawdling);
            IO.println(pe + " transport close");
        }
    }
}
