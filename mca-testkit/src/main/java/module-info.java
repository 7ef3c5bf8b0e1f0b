/** Many PEs in one JVM, a simulated fabric, contract suites and the semantic suite. */
@org.jspecify.annotations.NullMarked
@SuppressWarnings("requires-transitive-automatic") // TestNG has no descriptor, and the suites extend its tests.
module org.jmca.testkit {
    requires transitive org.jmca.all;
    requires static transitive org.testng;

    exports org.jmca.testkit;
    exports org.jmca.testkit.contract;
    exports org.jmca.testkit.semantics;
}
