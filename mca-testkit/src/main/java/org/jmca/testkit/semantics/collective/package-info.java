/** The checks of collectives, teams and grids. */
package org.jmca.testkit.semantics.collective;
