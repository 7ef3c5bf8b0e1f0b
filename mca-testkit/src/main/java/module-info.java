/** Many PEs in one JVM, a simulated fabric and contract suites. */
@org.jspecify.annotations.NullMarked
module org.jmca.testkit {
    requires transitive org.jmca.all;
    requires static transitive org.testng;

    exports org.jmca.testkit;
    exports org.jmca.testkit.contract;
}
