/**
 * Collectives as lists of send, wait and calc tasks, run in software over active messages.
 *
 * <p>An {@code Algorithm} writes a step's {@code TaskList}s into a {@code Plan}. The group's {@code Request} posts them
 * in order, each with all its credits and {@code Fragment}s or not at all, and runs them one after the other. A {@code
 * Link} keeps the credits and the early messages of one group and one peer, so groups never wait for each other. The
 * {@code Engine} gives arriving messages to their groups, and its monitor guards everything here.
 */
package org.jmca.bcol.iboffload;
