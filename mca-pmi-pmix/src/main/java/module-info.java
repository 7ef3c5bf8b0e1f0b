/** Start-up under PMIx launchers. */
@org.jspecify.annotations.NullMarked
module org.jmca.pmi.pmix {
    requires org.jmca.core;
    requires com.sun.jna;
}
