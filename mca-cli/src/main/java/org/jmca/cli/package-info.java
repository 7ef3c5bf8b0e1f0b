/** The {@code mca} command line: one class for each command, and the options that they share. */
package org.jmca.cli;
