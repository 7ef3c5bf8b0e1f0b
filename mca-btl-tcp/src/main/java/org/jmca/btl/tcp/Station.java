package org.jmca.btl.tcp;

import org.jmca.component.Log;
import org.jmca.spi.job.Job;

/** What all connections of one PE share. */
record Station(
        Job job,
        Settings settings,
        Directory directory,
        Handshake handshake,
        Poller poller,
        Descriptors descriptors,
        Congestion congestion,
        HeapFiles heap,
        Log log) {}
