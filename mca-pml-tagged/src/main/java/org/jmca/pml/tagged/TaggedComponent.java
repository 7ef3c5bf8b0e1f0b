package org.jmca.pml.tagged;

import org.jmca.component.AbstractComponent;
import org.jmca.component.InitContext;
import org.jmca.component.Registrar;
import org.jmca.spi.btl.Network;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.job.Progress;
import org.jmca.spi.pml.Messages;

/** {@code pml/tagged}: matches messages at their receiver, and moves them eagerly or by rendezvous. */
public final class TaggedComponent extends AbstractComponent<Messages> {
    private long directSize;

    /** For {@link java.util.ServiceLoader}. */
    public TaggedComponent() {
        super(Messages.FRAMEWORK, "tagged", 20);
    }

    @Override
    public void register(Registrar registrar) {
        directSize = registrar
                .size("direct_size", 16 << 10, 1, 1L << 50)
                .level(5)
                .declare("From this size on, a message in a symmetric array is read in place by its receiver, where"
                        + " shared memory or RDMA allows that.");
    }

    @Override
    public Messages init(InitContext<Messages> context) {
        var services = new Services(
                context.get(Job.class),
                context.get(JobMap.class),
                context.get(Progress.class),
                context.get(Network.class),
                context.get(Heap.class),
                context.log(),
                directSize);
        return (name, limit, mayBeOpen) -> new TaggedSpace(services, name, limit, mayBeOpen);
    }
}
