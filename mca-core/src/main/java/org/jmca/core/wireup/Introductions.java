package org.jmca.core.wireup;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jmca.spi.btl.Network;
import org.jmca.spi.job.Job;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.pmi.Launcher;

/**
 * Connects the ring in which PEs watch each other through the launcher, if a transport {@linkplain
 * Network#INTRODUCTIONS asks for that}. The first fence publishes the introductions, and after the second every PE has
 * acted on them. So a PE's life is the launcher's concern until then, and its predecessor's from then on.
 */
public final class Introductions implements AutoCloseable {
    private final Launcher launcher;
    private final Job job;
    private final boolean wanted;
    private boolean published;
    private boolean betweenFences;

    public Introductions(Launcher launcher, Job job, JobMap map) {
        this.launcher = launcher;
        this.job = job;
        this.wanted = job.nPes() > 1 && anyAsks(map);
    }

    private static boolean anyAsks(JobMap map) {
        for (int pe = 0; pe < map.nPes(); pe++) {
            if (map.trait(pe, Network.INTRODUCTIONS) != null) {
                return true;
            }
        }
        return false;
    }

    /** Introduces this PE and its two neighbours to each other. Nothing may be sent before {@link #close}. */
    public void make(Network network) {
        if (!wanted) {
            return;
        }
        Map<String, String> mine = new TreeMap<>();
        for (int pe : neighbours()) {
            mine.put(Integer.toString(pe), network.endpoint(pe).introduction());
        }
        publish(mine);
        for (int pe : neighbours()) {
            String theirs = new Blob.Reader(launcher, pe, key(pe)).table().get(Integer.toString(job.myPe()));
            if (theirs == null) {
                job.peerFailed(pe, "it could not start");
            } else if (!theirs.isEmpty()) {
                network.endpoint(pe).introduce(theirs);
            }
        }
    }

    private List<Integer> neighbours() {
        int next = (job.myPe() + 1) % job.nPes();
        int previous = Math.floorMod(job.myPe() - 1, job.nPes());
        return next == previous ? List.of(next) : List.of(previous, next);
    }

    private void publish(Map<String, String> introductions) {
        published = true;
        new Blob.Writer().table(introductions).put(launcher, key(job.myPe()));
        launcher.fence();
        betweenFences = true;
    }

    private static String key(int pe) {
        return "jmca-ring-" + pe;
    }

    /** A PE that cannot start passes both fences too, or the others would wait in them. */
    @Override
    public void close() {
        if (wanted && !published) {
            publish(Map.of());
        }
        if (betweenFences) {
            launcher.fence();
        }
    }
}
