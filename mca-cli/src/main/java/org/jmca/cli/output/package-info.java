/** Passes the PEs' output on to the launcher's own streams, so that lines never mix. */
package org.jmca.cli.output;
