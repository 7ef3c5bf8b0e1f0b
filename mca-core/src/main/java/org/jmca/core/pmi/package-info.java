/** The pmi components that need no library, wire and singleton, and what {@code mca run} shares with them. */
package org.jmca.core.pmi;
