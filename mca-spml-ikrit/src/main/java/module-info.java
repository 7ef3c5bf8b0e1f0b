/** Put, get, signals, ordering and messages. */
@org.jspecify.annotations.NullMarked
module org.jmca.spml.ikrit {
    requires org.jmca.core;
}
