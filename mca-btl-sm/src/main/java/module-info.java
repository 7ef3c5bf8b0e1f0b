/** Transport over shared memory. */
@org.jspecify.annotations.NullMarked
module org.jmca.btl.sm {
    requires org.jmca.core;
}
