/** Many PEs in one JVM, a simulated fabric and contract suites. */
@org.jspecify.annotations.NullMarked
@SuppressWarnings("requires-transitive-automatic") // TestNG has no descriptor, and the suites extend its tests.
module org.jmca.testkit {
    requires transitive org.jmca.all;
    requires static transitive org.testng;

    exports org.jmca.testkit;
    exports org.jmca.testkit.contract;
}
