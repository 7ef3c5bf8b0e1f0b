/**
 * One TestNG suite for each framework. A component's author extends the suite of its framework and supplies a factory:
 *
 * {@snippet :
 * public class PigeonTest extends TransportContract {
 *     protected Component<Transport> component() {
 *         return new PigeonComponent();
 *     }
 * }
 * }
 *
 * <p>A capability that a component does not offer is reported as skipped; one that it advertises must pass. TestNG is not a
 * dependency of the test kit, so add it to use this package.
 */
package org.jmca.testkit.contract;
