package org.jmca.core.profile;

import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;

/** An event of one PE. A recording covers a whole JVM, which may hold the PEs of several jobs. */
abstract class PeEvent extends Event {
    @Label("Run")
    @Description("The same for all PEs of one job")
    long run;

    @Label("PE")
    int pe;

    final void commitFor(Tally tally) {
        run = tally.run;
        pe = tally.pe;
        commit();
    }
}
