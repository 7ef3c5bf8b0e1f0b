/** Subgroups and port pairs of RDMA fabrics. */
@org.jspecify.annotations.NullMarked
module org.jmca.sbgp.ibnet {
    requires org.jmca.core;

    provides org.jmca.component.Component with
            org.jmca.sbgp.ibnet.IbnetComponent;
}
