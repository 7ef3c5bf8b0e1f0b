/** Many PEs in one JVM, a simulated fabric and contract suites. */
@org.jspecify.annotations.NullMarked
module org.jmca.testkit {
    requires org.jmca.all;
}
