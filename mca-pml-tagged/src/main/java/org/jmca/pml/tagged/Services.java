package org.jmca.pml.tagged;

import org.jmca.component.Log;
import org.jmca.spi.btl.Network;
import org.jmca.spi.job.Heap;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.job.Progress;

/** What all of the component's spaces share. */
record Services(Job job, JobMap map, Progress progress, Network network, Heap heap, Log log, long directSize) {}
