/** Transport over shared memory. */
@org.jspecify.annotations.NullMarked
module org.jmca.btl.sm {
    requires org.jmca.core;

    provides org.jmca.component.Component with
            org.jmca.btl.sm.SharedMemoryComponent;
}
