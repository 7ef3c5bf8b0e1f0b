/** Many PEs in one JVM, a simulated fabric and contract suites. */
@org.jspecify.annotations.NullMarked
module org.jmca.testkit {
    requires transitive org.jmca.all;

    exports org.jmca.testkit;
}
