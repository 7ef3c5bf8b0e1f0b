/** Collectives as task lists, over any transport. */
@org.jspecify.annotations.NullMarked
module org.jmca.bcol.iboffload {
    requires org.jmca.core;

    provides org.jmca.component.Component with
            org.jmca.bcol.iboffload.IboffloadComponent;
}
