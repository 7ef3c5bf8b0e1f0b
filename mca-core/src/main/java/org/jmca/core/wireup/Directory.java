package org.jmca.core.wireup;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jmca.core.os.Threads;
import org.jmca.spi.job.JobMap;
import org.jmca.spi.pmi.Launcher;
import org.jspecify.annotations.Nullable;

/** The map of the job. PEs with the same host and traits share one profile, which keeps it small. */
public final class Directory implements JobMap {
    private static final String LOOK_UP_THREAD = "jmca-look-up";

    private final Launcher launcher;
    private final byte[] secret;
    private final Profile[] profiles;
    private final int[] hosts;
    private final Map<Integer, Map<String, String>> details = new ConcurrentHashMap<>();

    /** One thread, which lives only while there are look-ups. After {@link #close} they never complete. */
    private final ExecutorService lookUps = new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.MILLISECONDS,
            new LinkedBlockingQueue<>(),
            code -> Threads.daemon(LOOK_UP_THREAD, code),
            new ThreadPoolExecutor.DiscardPolicy());

    record Profile(String host, Map<String, String> traits) {
        /** For hashing: a record's own {@code hashCode} takes milliseconds to link. */
        List<Object> key() {
            return List.of(host, traits);
        }
    }

    static void write(Blob.Writer map, byte[] secret, List<Profile> distinct, List<Integer> profileOfPe) {
        map.bytes(secret).number(distinct.size());
        for (Profile profile : distinct) {
            map.text(profile.host()).table(profile.traits());
        }
        // The steps from one PE to the next repeat, and so deflate to almost nothing.
        int previous = 0;
        for (int number : profileOfPe) {
            map.number(number - previous);
            previous = number;
        }
    }

    Directory(Launcher launcher, Blob.Reader map) {
        this.launcher = launcher;
        this.secret = map.bytes();
        Profile[] distinct = new Profile[map.number()];
        for (int i = 0; i < distinct.length; i++) {
            distinct[i] = new Profile(map.text(), map.table());
        }
        this.profiles = new Profile[launcher.nPes()];
        this.hosts = new int[profiles.length];
        Map<List<String>, Integer> hostNumbers = new HashMap<>();
        for (int pe = 0, number = 0; pe < profiles.length; pe++) {
            number += map.number();
            profiles[pe] = distinct[number];
            // Two machines may have one name, such as "localhost".
            List<String> host =
                    List.of(profiles[pe].host(), profiles[pe].traits().getOrDefault(Machine.ID, ""));
            Integer known = hostNumbers.putIfAbsent(host, hostNumbers.size());
            hosts[pe] = known != null ? known : hostNumbers.size() - 1;
        }
    }

    static String detailsKey(int pe) {
        return "jmca-details-" + pe;
    }

    public byte[] secret() {
        return secret.clone();
    }

    @Override
    public int nPes() {
        return profiles.length;
    }

    @Override
    public int hostOf(int pe) {
        return hosts[pe];
    }

    @Override
    public String hostName(int pe) {
        return profiles[pe].host();
    }

    @Override
    public @Nullable String trait(int pe, String key) {
        return profiles[pe].traits().get(key);
    }

    @Override
    public @Nullable String detail(int pe, String key) {
        Map<String, String> known = details.get(pe);
        if (known == null) {
            known = new Blob.Reader(launcher, pe, detailsKey(pe)).table();
            details.put(pe, known);
        }
        return known.get(key);
    }

    @Override
    public CompletableFuture<@Nullable String> detailAsync(int pe, String key) {
        return details.containsKey(pe)
                ? JobMap.super.detailAsync(pe, key)
                : CompletableFuture.<@Nullable String>supplyAsync(
                        () -> detail(pe, key), code -> Threads.execute(lookUps, LOOK_UP_THREAD, code));
    }

    /** Ends the look-ups, so that none is inside the launcher's library when that is closed. */
    public void close() {
        lookUps.shutdownNow();
        Threads.waitUntil(lookUps::isTerminated, Duration.ofSeconds(5));
    }
}
