package org.jmca.component;

import java.util.List;

/**
 * What a component is given to make its module.
 *
 * @param <M> the framework's module type
 */
public interface InitContext<M> extends Context {
    /**
     * Initializes a lower-ranked component of this framework and hands its module to the caller instead of the stack.
     * The selector still ends it, after the caller.
     *
     * @throws Declined if that component is absent, excluded, ranked higher or unusable
     */
    M wrap(String component) throws Declined;

    /**
     * Does {@link #wrap} for all that would serve if the caller declined, best first: one module in a framework that
     * picks one.
     *
     * @throws Declined if there is none
     */
    List<M> wrapLower() throws Declined;
}
