/**
 * Gathers, scatters and accumulations over all copies of an array. A call works in rounds of a bounded number of
 * indices. Each round is sorted by owner, so that a PE gets one batch of it.
 */
package org.jmca.core.global;
