/** Remote atomics. */
@org.jspecify.annotations.NullMarked
module org.jmca.amo.ucp {
    requires org.jmca.core;

    provides org.jmca.component.Component with
            org.jmca.amo.ucp.UcpComponent;
}
