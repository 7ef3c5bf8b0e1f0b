/** Put, get, signals, ordering and messages. */
@org.jspecify.annotations.NullMarked
module org.jmca.spml.ikrit {
    requires org.jmca.core;

    provides org.jmca.component.Component with
            org.jmca.spml.ikrit.IkritComponent;
}
