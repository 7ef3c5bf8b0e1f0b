/**
 * Collectives as lists of send, wait and calc tasks, run in software over active messages.
 *
 * <p>{@code algorithm} writes each step's rounds into a plan. {@code engine} turns the rounds into task lists, posts
 * each with all its credits and fragments or not at all, and runs them as messages arrive. {@code flow} has the credits
 * and the memory, which are kept for each group and peer so that groups never wait for each other. The engine's monitor
 * guards all three.
 */
package org.jmca.bcol.iboffload;
