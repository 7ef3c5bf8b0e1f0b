package org.jmca.pmi.pmix;

import java.util.Objects;
import java.util.stream.Collectors;
import org.jmca.component.AbstractComponent;
import org.jmca.component.Context;
import org.jmca.component.Declined;
import org.jmca.component.InitContext;
import org.jmca.component.Log;
import org.jmca.component.Registrar;
import org.jmca.component.SetupException;
import org.jmca.spi.pmi.Launcher;
import org.jspecify.annotations.Nullable;

/** {@code pmi/pmix}: start-up through libpmix, under Open MPI's {@code mpirun} and {@code srun --mpi=pmix}. */
public final class PmixComponent extends AbstractComponent<Launcher> {
    // A process is one PMIx client for life, however many stacks and class loaders it has.
    static final String JOINED_PROPERTY = "jmca.pmix.joined";

    private String libraryName = "";
    private @Nullable PmixLauncher launcher;

    /** For {@link java.util.ServiceLoader}. */
    public PmixComponent() {
        super(Launcher.FRAMEWORK, "pmix", 50);
    }

    @Override
    public void register(Registrar registrar) {
        libraryName = registrar
                .text("library", "libpmix.so.2")
                .declare("The name or path of libpmix. Use the launcher's own copy if it has one.");
    }

    @Override
    public void open(Context context) throws Declined {
        // Before anything loads JNA, which would slow the start of every other job.
        if (!context.environment().containsKey("PMIX_NAMESPACE")) {
            throw new Declined("not started by Open MPI's mpirun or srun --mpi=pmix");
        }
    }

    @Override
    public Launcher init(InitContext<Launcher> context) {
        if (System.setProperty(JOINED_PROPERTY, "true") != null) {
            throw new SetupException(
                    "this PE has joined its job already: a launched process can call Shmem.init or Shmem.run only once");
        }
        launcher = join();
        context.log().log(Log.INFO, "PE " + launcher.myPe() + " of " + launcher.nPes() + ", through " + libraryName);
        return launcher;
    }

    /** A failure is an error, since no other component can join this launcher's job. */
    private PmixLauncher join() {
        try {
            // JNA looks a function up at its first call, so the wrong library fails only in the launcher.
            return new PmixLauncher(Libpmix.load(libraryName));
        } catch (LinkageError e) {
            String cause = e.toString().lines().limit(2).collect(Collectors.joining(" "));
            throw new SetupException("the launcher offers PMIx, but " + libraryName + " cannot be loaded through JNA ("
                    + cause + "). Install libpmix or set pmi_pmix_library; if /tmp is mounted noexec, give JNA"
                    + " another folder with -Djna.tmpdir");
        }
    }

    @Override
    public void fini() {
        Objects.requireNonNull(launcher).finish();
    }
}
