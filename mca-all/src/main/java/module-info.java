/** One dependency that brings the standard components. */
module org.jmca.all {
    requires transitive org.jmca.core;
    requires org.jmca.btl.sm;
    requires org.jmca.btl.tcp;
    requires org.jmca.btl.verbs;
    requires org.jmca.spml.ikrit;
    requires org.jmca.amo.ucp;
    requires org.jmca.pml.tagged;
    requires org.jmca.sbgp.ibnet;
    requires org.jmca.bcol.sm;
    requires org.jmca.bcol.iboffload;
    requires org.jmca.pmi.pmix;
    requires org.jmca.pmi.tcp;
}
