/** Blocking and async messages on top of the pml framework, whose requests never wait. */
package org.jmca.core.message;
