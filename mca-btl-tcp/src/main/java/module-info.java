/** Transport over TCP. */
@org.jspecify.annotations.NullMarked
module org.jmca.btl.tcp {
    requires org.jmca.core;

    provides org.jmca.component.Component with
            org.jmca.btl.tcp.TcpComponent;
}
