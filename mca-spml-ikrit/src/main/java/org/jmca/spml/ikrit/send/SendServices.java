package org.jmca.spml.ikrit.send;

import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Network;
import org.jmca.spi.job.ClosingPeers;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.Progress;

/** What the inbox and the outboxes share. */
record SendServices(
        Job job, Progress progress, Network network, ClosingPeers closing, Channel channel, Messages.Limits limits) {}
