/** Finds the program that PEs run, and builds its command line. */
package org.jmca.cli.program;
