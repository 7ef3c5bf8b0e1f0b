/**
 * The pmi framework: how a PE learns its place in the job from the launcher. Its components get no services, unless the
 * application joins through a rendezvous: then there are the {@link org.jmca.spi.pmi.JoinRequest} and, if a component
 * offers one, the {@link org.jmca.spi.pmi.ListenPolicy}.
 */
package org.jmca.spi.pmi;
