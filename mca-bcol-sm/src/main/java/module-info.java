/** Collectives inside a host. */
@org.jspecify.annotations.NullMarked
module org.jmca.bcol.sm {
    requires org.jmca.core;

    provides org.jmca.component.Component with
            org.jmca.bcol.sm.SmCollectivesComponent;
}
