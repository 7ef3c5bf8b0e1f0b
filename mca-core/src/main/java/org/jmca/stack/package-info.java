/** For tools and test kits: the surroundings in which a stack starts, and what it was composed of. */
package org.jmca.stack;
