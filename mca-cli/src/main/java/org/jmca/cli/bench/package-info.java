/** The program behind {@code mca bench}. */
package org.jmca.cli.bench;
