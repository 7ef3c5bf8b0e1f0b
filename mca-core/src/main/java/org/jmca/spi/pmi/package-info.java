/** The pmi framework: how a PE learns its place in the job from the launcher. Its components get no services. */
package org.jmca.spi.pmi;
