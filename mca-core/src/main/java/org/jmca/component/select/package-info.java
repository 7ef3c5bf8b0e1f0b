/** Finds, configures, ranks, starts and ends components. Nothing here knows about communication. */
package org.jmca.component.select;
