/** Collectives inside a host. */
@org.jspecify.annotations.NullMarked
module org.jmca.bcol.sm {
    requires org.jmca.core;
}
