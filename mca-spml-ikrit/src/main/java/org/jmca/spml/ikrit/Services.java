package org.jmca.spml.ikrit;

import org.jmca.component.Log;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Network;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.Ordering;
import org.jmca.spi.job.Progress;

/** What the parts of this protocol share: core's services, the channel and the request pools. */
record Services(
        Job job,
        Progress progress,
        Ordering ordering,
        Network network,
        Heap heap,
        Log log,
        Channel channel,
        RequestPool puts,
        RequestPool gets) {

    /** Notes an answer that belongs to no question. Answering it in turn could go on for ever. */
    void ignore(int source, String what) {
        log.log(Log.INFO, "ignored " + what + " from PE " + source + " that answers no request");
    }
}
