/** Remote atomics. */
@org.jspecify.annotations.NullMarked
module org.jmca.amo.ucp {
    requires org.jmca.core;
}
