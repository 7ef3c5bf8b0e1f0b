/** Tagged messages: matching, eager and rendezvous. */
@org.jspecify.annotations.NullMarked
module org.jmca.pml.tagged {
    requires org.jmca.core;

    provides org.jmca.component.Component with
            org.jmca.pml.tagged.TaggedComponent;
}
