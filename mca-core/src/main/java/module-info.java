/** The component model, each framework's SPI, stack composition and the application API. */
@org.jspecify.annotations.NullMarked
// The command line is built later, and Typesafe Config, which is part of the API, has no descriptor.
@SuppressWarnings({"module", "requires-transitive-automatic"})
module org.jmca.core {
    requires static java.management;
    requires static jdk.jfr;
    requires transitive org.jspecify;
    requires transitive typesafe.config;

    exports org.jmca.component;
    exports org.jmca.component.select;
    exports org.jmca.shmem;
    exports org.jmca.spi.amo;
    exports org.jmca.spi.bcol;
    exports org.jmca.spi.btl;
    exports org.jmca.spi.job;
    exports org.jmca.spi.pmi;
    exports org.jmca.spi.pml;
    exports org.jmca.spi.protocol;
    exports org.jmca.spi.sbgp;
    exports org.jmca.spi.spml;
    exports org.jmca.stack;
    exports org.jmca.core.os to
            org.jmca.cli;
    exports org.jmca.core.pmi to
            org.jmca.cli;
    exports org.jmca.core.profile to
            org.jmca.cli;

    uses org.jmca.component.Component;

    provides org.jmca.component.Component with
            org.jmca.core.pmi.SingletonComponent,
            org.jmca.core.pmi.WireComponent,
            org.jmca.core.sbgp.FlatComponent,
            org.jmca.core.sbgp.HostComponent;
}
