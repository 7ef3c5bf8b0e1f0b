/** The byte messages of {@code Shmem.send}, on a channel of their own. */
package org.jmca.spml.ikrit.send;
