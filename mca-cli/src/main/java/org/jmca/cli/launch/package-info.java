/** Starts PEs on this machine and sees them end. It knows nothing of the command line's syntax. */
package org.jmca.cli.launch;
