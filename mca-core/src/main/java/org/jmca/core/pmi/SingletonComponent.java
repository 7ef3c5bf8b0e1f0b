package org.jmca.core.pmi;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jmca.component.AbstractComponent;
import org.jmca.component.InitContext;
import org.jmca.component.SetupException;
import org.jmca.spi.pmi.Launcher;

/** pmi/singleton: with no launcher, a program is a job of one PE. */
public final class SingletonComponent extends AbstractComponent<Launcher> {
    /** For {@link java.util.ServiceLoader}. */
    public SingletonComponent() {
        super(Launcher.FRAMEWORK, "singleton", 0);
    }

    @Override
    public Launcher init(InitContext<Launcher> context) {
        Optional<ForeignLauncher> launcher = ForeignLauncher.withSeveralTasks(context.environment());
        if (launcher.isPresent()) {
            throw new SetupException(launcher.get().describe(context.environment())
                    + ", but there is no way to reach the others. "
                    + launcher.get().remedy());
        }
        return new Alone();
    }

    private static final class Alone implements Launcher {
        private final Map<String, String> values = new ConcurrentHashMap<>();

        @Override
        public int myPe() {
            return 0;
        }

        @Override
        public int nPes() {
            return 1;
        }

        @Override
        public boolean singleMachine() {
            return true;
        }

        @Override
        public void put(String key, String value) {
            values.put(key, value);
        }

        @Override
        public void fence() {}

        @Override
        public String get(int pe, String key) {
            String value = values.get(key);
            if (value == null) {
                throw new SetupException("no PE has published " + key);
            }
            return value;
        }

        @Override
        public void abort(int status) {}
    }
}
