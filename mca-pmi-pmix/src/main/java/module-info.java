/** Start-up under PMIx launchers. */
@org.jspecify.annotations.NullMarked
module org.jmca.pmi.pmix {
    requires org.jmca.core;
    requires com.sun.jna;

    opens org.jmca.pmi.pmix to
            com.sun.jna;

    provides org.jmca.component.Component with
            org.jmca.pmi.pmix.PmixComponent;
}
