package org.jmca.component;

/**
 * A provider of one framework's module, found through {@link java.util.ServiceLoader}.
 *
 * <p>Each stack makes its own instance and calls {@code register}, {@code open}, {@code init}, {@code fini} and
 * {@code close} in that order, at most once each and never concurrently. Keep the constructor empty and keep no static
 * state: many stacks can live in one JVM.
 *
 * @param <M> the type of the module that {@link #init} makes
 */
public interface Component<M> {
    /**
     * The version of the SPI, as MAJOR.MINOR. A plugin's manifest gives the one that it needs as
     * {@code JMCA-SPI-Version}, and the plugin is loaded if the major numbers are equal and its minor is not higher.
     */
    String SPI_VERSION = "1.1";

    /** The framework that this component belongs to. */
    Framework<M> framework();

    /** The name that users select it by: lower-case letters and digits. */
    String name();

    /** The default of its {@code priority} parameter. The higher priority wins, then the earlier name. */
    int defaultPriority();

    /** Declares parameters. {@code priority} and {@code verbose} are declared for every component already. */
    default void register(Registrar registrar) throws Declined {}

    /** Probes whether the component is usable here. {@link #close} follows, even if this declines or throws. */
    default void open(Context context) throws Declined {}

    /** Makes the module, given the layers below. {@link #fini} follows only if this returns. */
    M init(InitContext<M> context) throws Declined;

    /** Undoes {@link #init}. Other threads may still be inside the module: they may throw, but must not crash. */
    default void fini() {}

    /** Undoes {@link #open}. */
    default void close() {}

    /**
     * Whether the end of the process does all that {@link #fini} and {@link #close} would. They are then left out when
     * the application calls {@code exit}, at which its other threads are still using the module.
     */
    default boolean endsWithProcess() {
        return false;
    }
}
