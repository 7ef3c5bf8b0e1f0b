/** Start-up over TCP, with no launcher. */
@org.jspecify.annotations.NullMarked
module org.jmca.pmi.tcp {
    requires org.jmca.core;
    requires jdk.net;

    provides org.jmca.component.Component with
            org.jmca.pmi.tcp.TcpPmiComponent;
}
