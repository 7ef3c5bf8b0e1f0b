package org.jmca.core.profile;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One PE's totals since a recording began. Their size does not grow with the job's length. Its monitor guards them. */
final class Tally {
    private static final int MOST_SITES = 1_000;

    /** Each kind's first calls become events, and after those only the long ones. */
    private static final int FIRST_EVENTS = 1_000;

    private static final long EVENT_NANOS = 1_000_000;

    private static final int DEEP_STACK_FRAMES = 100;

    /** Enough for the JVM to compile the methods that count a call. */
    private static final int REHEARSALS = 400;

    final long run;
    final int pe;
    final Traffic traffic;

    /** The {@link System#nanoTime} at which the PEs met, and the time from then until this began to count. */
    final long origin;

    final long since;

    final List<Stratum> strata = new ArrayList<>();
    final Timeline timeline = new Timeline();
    final Place.Finder places = new Place.Finder();
    final Waiters waiters;
    final Lookout lookout;

    /** This PE's part in all async collectives. Another PE may wait for one that this PE never does. */
    final Site asyncCollectives = new Site();

    private final @Nullable Stratum[] byVariant = new Stratum[Activity.values().length * Stratum.VARIANTS];

    /** By the thread's id, since a subclass of Thread may have any hash. */
    private final Map<Long, Call> threads = new ConcurrentHashMap<>();

    private volatile boolean closed;
    private int sites;

    Tally(long run, int pe, int nPes, long origin, long since) {
        this.run = run;
        this.pe = pe;
        this.traffic = new Traffic(nPes);
        this.origin = origin;
        this.since = since;
        this.waiters = new Waiters(this);
        this.lookout = new Lookout(this);
    }

    /** Waits that end from now on are dropped. Any thread may call it. */
    void close() {
        closed = true;
        lookout.close();
    }

    boolean isClosed() {
        return closed;
    }

    Call begin(Activity activity) {
        Call call = callOf(Thread.currentThread());
        Waiter waiter = call.waiter;
        if (waiter != null) {
            waiter.beforeCall();
        }
        call.begin(activity);
        return call;
    }

    /** Notes that the current thread starts an async call. */
    synchronized WatchedCall watch(AsyncCall started) {
        return waiters.add(started);
    }

    /** The caller holds the monitor. */
    Waiter waiterOf(Thread thread) {
        Call call = callOf(thread);
        Waiter waiter = call.waiter;
        if (waiter == null) {
            waiter = new Waiter(this, call);
            call.waiter = waiter;
        }
        return waiter;
    }

    @Nullable
    Call callInProgress() {
        Call call = threads.get(Thread.currentThread().threadId());
        return call != null && call.inProgress ? call : null;
    }

    void end(Call call) {
        call.ending = true;
        try {
            add(call, System.nanoTime());
            Waiter waiter = call.waiter;
            if (waiter != null) {
                waiter.afterCall();
            }
        } finally {
            call.ending = false;
        }
    }

    synchronized void addHandling(long start, long end) {
        timeline.addHandling(start - origin, end - origin);
    }

    /** Adds a wait that another thread has timed. The caller holds the monitor. */
    void addWait(Call wait, long end, Place place) {
        Stratum stratum = stratumOf(wait);
        stratum.countUndrawn();
        finish(wait, end);
        siteOf(stratum, place).addTimedFromOutside(wait, end, lookout.pauseNanos());
        if (isEvent(wait, end, stratum)) {
            new CallEvent.Wait().record(this, wait, place, end);
        }
    }

    /** One for each thread that has made a call or waited for one. Any thread may ask, and ask {@link #knows}. */
    Collection<Call> calls() {
        return threads.values();
    }

    boolean knows(long threadId) {
        return threads.containsKey(threadId);
    }

    void forgetEndedThreads() {
        threads.values().removeIf(call -> !call.thread.isAlive());
    }

    /** The calls that threads are in. None of them is in the totals while the caller holds the monitor. */
    List<Call> callsInProgress() {
        return threads.values().stream().filter(call -> call.inProgress).toList();
    }

    /** Takes calls through all steps but their events, on a tally that is then thrown away. */
    void rehearse() {
        for (int sequence = 0; sequence < REHEARSALS; sequence++) {
            Call call = begin(Activity.COLLECTIVE).arrives(0, sequence, 1);
            attribute(call, System.nanoTime(), stratumOf(call), 0, false);
        }
    }

    /**
     * A StackWalker stops early, but takes twice as long for a short stack once the program has filled the caches with
     * its data.
     */
    private Place placeOf(Call own) {
        if (own.hadDeepStack) {
            return StackWalker.getInstance()
                    .walk(frames -> places.find(frames.map(StackWalker.StackFrame::toStackTraceElement)
                            .iterator()));
        }
        StackTraceElement[] stack = own.thread.getStackTrace();
        own.hadDeepStack = stack.length > DEEP_STACK_FRAMES;
        return places.find(Arrays.asList(stack).iterator());
    }

    private static boolean isEvent(Call call, long end, Stratum stratum) {
        return stratum.calls() <= FIRST_EVENTS || end - call.start >= EVENT_NANOS;
    }

    private void add(Call call, long end) {
        Stratum stratum;
        long others;
        boolean isEvent;
        synchronized (this) {
            stratum = stratumOf(call);
            others = stratum.draw(call, end, strata.size());
            if (others == Stratum.SKIP) {
                stratum.skip(call, end);
                finish(call, end);
                return;
            }
            isEvent = isEvent(call, end, stratum);
        }
        attribute(call, end, stratum, others, isEvent);
    }

    private void attribute(Call call, long end, Stratum stratum, long others, boolean isEvent) {
        call.event().end();
        Place place = placeOf(call);
        synchronized (this) {
            siteOf(stratum, place).add(call, end, others);
            finish(call, end);
        }
        if (isEvent) {
            call.event().record(this, call, place);
        }
    }

    private void finish(Call call, long end) {
        call.addTo(timeline, end);
        call.inProgress = false;
    }

    private Stratum stratumOf(Call call) {
        int index = call.activity.ordinal() * Stratum.VARIANTS + call.variant;
        Stratum stratum = byVariant[index];
        if (stratum == null) {
            stratum = new Stratum(call.activity);
            byVariant[index] = stratum;
            strata.add(stratum);
        }
        return stratum;
    }

    private Site siteOf(Stratum stratum, Place place) {
        Place kept = sites < MOST_SITES || stratum.sites.containsKey(place) ? place : Place.ELSEWHERE;
        return stratum.sites.computeIfAbsent(kept, _ -> {
            sites++;
            return new Site();
        });
    }

    Call callOf(Thread thread) {
        Call call = threads.get(thread.threadId());
        return call == null ? threads.computeIfAbsent(thread.threadId(), _ -> new Call(this, thread)) : call;
    }
}
