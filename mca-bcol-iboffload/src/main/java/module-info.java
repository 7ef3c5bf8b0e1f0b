/** Collectives as task lists, over any transport. */
@org.jspecify.annotations.NullMarked
module org.jmca.bcol.iboffload {
    requires org.jmca.core;
}
