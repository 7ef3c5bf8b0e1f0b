/** Puts from other hosts that a host's first PEs receive and pass on. */
package org.jmca.spml.ikrit.relay;
