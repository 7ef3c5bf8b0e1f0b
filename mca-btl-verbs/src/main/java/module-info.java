/** Transport over InfiniBand and RoCE. */
@org.jspecify.annotations.NullMarked
module org.jmca.btl.verbs {
    requires org.jmca.core;
    requires com.sun.jna;

    provides org.jmca.component.Component with
            org.jmca.btl.verbs.VerbsComponent;
}
