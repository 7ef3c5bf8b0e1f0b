/**
 * How a PE starts, fails and ends. {@link org.jmca.core.lifecycle.Lifecycle} is the state machine, and {@link
 * org.jmca.core.lifecycle.JobState} is its state as the rest of the stack sees it.
 */
package org.jmca.core.lifecycle;
