package org.jmca.pmi.tcp;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jmca.component.AbstractComponent;
import org.jmca.component.Context;
import org.jmca.component.Declined;
import org.jmca.component.InitContext;
import org.jmca.component.Log;
import org.jmca.component.Registrar;
import org.jmca.spi.pmi.JoinRequest;
import org.jmca.spi.pmi.Launcher;
import org.jmca.spi.pmi.ListenPolicy;
import org.jspecify.annotations.Nullable;

/** pmi/tcp: start-up with no launcher. PE 0 serves it, and the others connect to PE 0. */
public final class TcpPmiComponent extends AbstractComponent<Launcher> {
    private @Nullable Settings settings;
    private @Nullable JoinRequest request;
    private @Nullable TcpLauncher launcher;

    /** For {@link java.util.ServiceLoader}. */
    public TcpPmiComponent() {
        // Above the launchers' components, so that an address selects this one even under a launcher.
        super(Launcher.FRAMEWORK, JoinRequest.COMPONENT, 70);
    }

    @Override
    public void register(Registrar registrar) {
        settings = Settings.declare(registrar);
    }

    @Override
    public void open(Context context) throws Declined {
        Optional<JoinRequest> given = context.find(JoinRequest.class);
        request = given.isPresent() ? given.get() : settings().request(context.environment());
    }

    @Override
    public Launcher init(InitContext<Launcher> context) {
        JoinRequest wanted = Objects.requireNonNull(request);
        Duration timeout =
                Objects.requireNonNullElse(wanted.timeout(), settings().timeout());
        String place = "PE " + wanted.pe() + " of " + wanted.nPes() + " through " + wanted.way();
        context.log().log(Log.INFO, "joining as " + place);
        TcpLauncher joining = new TcpLauncher(wanted, timeout, context.log());
        try {
            joining.join(context.find(ListenPolicy.class).orElse(null));
        } catch (RuntimeException | Error e) {
            joining.startFailed("it could not start: " + e.getMessage());
            joining.close();
            throw e;
        }
        launcher = joining;
        return joining;
    }

    @Override
    public void fini() {
        Objects.requireNonNull(launcher).close();
    }

    private Settings settings() {
        return Objects.requireNonNull(settings);
    }
}
