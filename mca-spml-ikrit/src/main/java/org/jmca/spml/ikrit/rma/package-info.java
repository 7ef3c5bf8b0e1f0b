/** Puts and gets: on mapped memory, on rails, or as active messages. */
package org.jmca.spml.ikrit.rma;
