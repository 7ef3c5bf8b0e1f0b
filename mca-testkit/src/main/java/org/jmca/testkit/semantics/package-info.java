/**
 * The semantic suite, which compares the whole application API with sequential models inside one job. It needs no test
 * framework, so it runs in a {@link org.jmca.testkit.TestJob} and under any launcher alike.
 */
package org.jmca.testkit.semantics;
