/** What the checks share: a PE's random numbers, spans of every kind and type, and assertions. */
package org.jmca.testkit.semantics.support;
