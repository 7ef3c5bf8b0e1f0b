/** The mca command and the distribution archive. */
@org.jspecify.annotations.NullMarked
module org.jmca.cli {
    requires org.jmca.all;
    requires info.picocli;
    requires jdk.compiler;
    requires jdk.jfr;
    requires jdk.unsupported;
    requires HdrHistogram;

    opens org.jmca.cli to
            info.picocli;
}
