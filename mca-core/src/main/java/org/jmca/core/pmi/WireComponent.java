package org.jmca.core.pmi;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jmca.component.AbstractComponent;
import org.jmca.component.Context;
import org.jmca.component.Declined;
import org.jmca.component.InitContext;
import org.jmca.component.Log;
import org.jmca.component.SetupException;
import org.jmca.core.os.Libc;
import org.jmca.spi.pmi.Launcher;
import org.jspecify.annotations.Nullable;

/** pmi/wire: start-up by PMI-1, under {@code mca run}, {@code srun --mpi=pmi2} and MPICH's {@code mpiexec}. */
public final class WireComponent extends AbstractComponent<Launcher> {
    /** What a second {@code init} in one launched process is told. */
    public static final String SECOND_INIT =
            "this PE has joined its job already: a launched process can call Shmem.init or Shmem.run only once";

    private static final String FD_VARIABLE = "PMI_FD";
    private static final int F_GETFD = 1;
    private static final int F_SETFD = 2;
    private static final int FD_CLOEXEC = 1;

    private @Nullable WireLauncher launcher;

    /** For {@link java.util.ServiceLoader}. */
    public WireComponent() {
        super(Launcher.FRAMEWORK, "wire", 60);
    }

    @Override
    public void open(Context context) throws Declined {
        Map<String, String> environment = context.environment();
        if (environment.containsKey(WireMessage.SOCKET_VARIABLE)) {
            return;
        }
        if (!environment.containsKey(FD_VARIABLE)) {
            throw new Declined("not started by mca run, srun --mpi=pmi2 or mpiexec.hydra");
        }
        if (!isSocket(number(environment, FD_VARIABLE))) {
            throw new Declined("PMI_FD names no open socket: a program between the launcher and this JVM closed it");
        }
    }

    @Override
    public Launcher init(InitContext<Launcher> context) {
        Map<String, String> environment = context.environment();
        String socket = environment.get(WireMessage.SOCKET_VARIABLE);
        WireLauncher joined = socket != null
                ? LocalLauncher.join(
                        socket,
                        number(environment, WireMessage.PE_VARIABLE),
                        number(environment, WireMessage.SIZE_VARIABLE))
                : new WireLauncher(
                        claim(number(environment, FD_VARIABLE)),
                        number(environment, "PMI_RANK"),
                        number(environment, "PMI_SIZE"));
        launcher = joined;
        if (context.log().enabled(Log.INFO)) {
            String through = socket != null ? socket : FD_VARIABLE;
            context.log().log(Log.INFO, "PE " + joined.myPe() + " of " + joined.nPes() + ", through " + through);
        }
        return joined;
    }

    @Override
    public void fini() {
        if (launcher != null) {
            launcher.finish();
        }
    }

    /** Shows an error that came before any launcher was chosen; under {@code mca run}, once for all PEs. */
    public static void reportUnjoined(Map<String, String> environment, String text) {
        String socket = environment.get(WireMessage.SOCKET_VARIABLE);
        if (socket == null) {
            System.err.println(text);
        } else {
            LocalLauncher.report(socket, environment.getOrDefault(WireMessage.PE_VARIABLE, ""), text);
        }
    }

    /** An inherited descriptor cannot be close-on-exec, so that flag marks the one that this process has used. */
    private static WireConnection claim(int fd) {
        if ((Libc.FCNTL.call(fd, F_GETFD) & FD_CLOEXEC) != 0) {
            throw new SetupException(SECOND_INIT);
        }
        Libc.FCNTL.call(fd, F_SETFD, FD_CLOEXEC);
        return new WireConnection(fd);
    }

    private static boolean isSocket(int fd) {
        try {
            return Files.readSymbolicLink(Path.of("/proc/self/fd/" + fd))
                    .toString()
                    .startsWith("socket:");
        } catch (IOException notOpen) {
            return false;
        }
    }

    private static int number(Map<String, String> environment, String variable) {
        String value = environment.getOrDefault(variable, "");
        try {
            return Integer.parseInt(value);
        } catch (NumberFormatException e) {
            throw new SetupException("the launcher's variable " + variable + " is \"" + value + "\", not a number");
        }
    }
}
