package org.jmca.spml.ikrit.rma;

import org.jmca.component.Context;
import org.jmca.component.Log;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.Progress;
import org.jmca.spi.protocol.Lanes;
import org.jmca.spi.protocol.RequestPool;

/** What puts, gets and relays share: core's services, the channel and the request pools. */
public record RmaServices(
        Job job,
        Progress progress,
        Network network,
        Heap heap,
        Lanes lanes,
        Log log,
        Channel channel,
        RequestPool<Transfer> puts,
        RequestPool<Transfer> gets) {

    public static RmaServices of(Context context, Receiver receiver, RequestPool.Size pools) {
        Network network = context.get(Network.class);
        return new RmaServices(
                context.get(Job.class),
                context.get(Progress.class),
                network,
                context.get(Heap.class),
                context.get(Lanes.class),
                context.log(),
                network.channel("spml.ikrit", receiver),
                new RequestPool<>(context, "put", pools, Transfer::new),
                new RequestPool<>(context, "get", pools, Transfer::new));
    }

    /** Logs a reply that belongs to no request. Refusing it in turn could start an endless exchange. */
    public void ignore(int source, String what) {
        log.log(Log.INFO, "ignored " + what + " from PE " + source + " that answers no request");
    }
}
