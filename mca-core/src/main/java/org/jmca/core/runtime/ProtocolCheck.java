package org.jmca.core.runtime;

import java.lang.foreign.MemorySegment;
import java.util.Map;
import org.jmca.core.lifecycle.Ending;
import org.jmca.core.lifecycle.JobState;
import org.jmca.core.net.Texts;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Network;
import org.jmca.spi.btl.Receiver;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/**
 * Finds a protocol that has dropped out in {@code init} on some PEs only, which is after the cards were compared. Each
 * PE checks its predecessor. A collective cannot do it, since its own components may be what differs.
 */
final class ProtocolCheck implements Receiver {
    private final JobState job;
    private final Channel channel;
    private final Map<String, String> own;
    private volatile @Nullable String heard;

    /** Takes the components that serve in each job-wide framework. */
    ProtocolCheck(JobState job, Network network, Map<String, String> own) {
        this.job = job;
        this.own = own;
        this.channel = network.channel("core.protocols", this);
    }

    /** Returns if the predecessor has the same protocols, and else ends the job. */
    void run(Progress progress) {
        if (job.nPes() == 1) {
            return;
        }
        tellSuccessor();
        progress.flush();
        String theirs;
        for (long wait = Progress.START; (theirs = heard) == null; ) {
            wait = progress.idle(wait, "the other PEs to start");
        }
        // What follows the last line's end is empty, or was cut short.
        String[] lines = theirs.split("\n", -1);
        for (int i = 0; i < lines.length - 1; i++) {
            int gap = lines[i].indexOf(' ');
            compare(lines[i].substring(0, gap), lines[i].substring(gap + 1));
        }
    }

    @Override
    public void receive(
            int source, int kind, long a, long b, long c, long d, MemorySegment buffer, long at, int length) {
        heard = Texts.decode(buffer, at, length);
    }

    private void tellSuccessor() {
        StringBuilder lines = new StringBuilder();
        own.forEach((framework, components) -> lines.append(framework + " " + components + "\n"));
        MemorySegment text = Texts.encode(lines.toString());
        int successor = (job.myPe() + 1) % job.nPes();
        job.reaching(() -> channel.post(successor, 0, 0, 0, 0, 0, text, 0, (int) text.byteSize()));
    }

    private void compare(String framework, String theirs) {
        String mine = own.getOrDefault(framework, theirs);
        if (!mine.equals(theirs)) {
            String here = "PE " + job.myPe() + " has '" + mine + "'";
            String there = "PE " + Math.floorMod(job.myPe() - 1, job.nPes()) + " has '" + theirs + "'";
            job.end(Ending.deadlock(
                    job.myPe(),
                    "all PEs must agree on " + framework + ", but after init "
                            + (job.myPe() == 0 ? here + " and " + there : there + " and " + here)
                            + "; set the missing component's verbose parameter to 40 to see why it dropped out"));
            job.check();
        }
    }
}
