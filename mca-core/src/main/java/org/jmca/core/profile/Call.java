package org.jmca.core.profile;

import org.jspecify.annotations.Nullable;

/**
 * The call that one thread is in. A call that begins inside another is a part of that one: it adds its bytes, and is
 * not counted itself. Each thread uses its one instance again and again.
 */
public final class Call implements AutoCloseable {
    static final int NOBODY = -1;
    static final long NO_COLLECTIVE = -1;
    static final long NO_TEAM = -1;

    private static final int GET = Stratum.VARIANTS - 1;
    private static final int FUTURE_WAIT = GET - 1;

    final Thread thread;

    Activity activity = Activity.COLLECTIVE;
    int variant;
    long start;
    long bytes;
    int peer = NOBODY;

    /** False for the start of an async call, which only names its peer. */
    boolean awaitsPeer = true;

    String team = "";
    long teamId = NO_TEAM;
    long sequence = NO_COLLECTIVE;
    int members;

    /** When this PE reached its collective, and for one that was async, how long that lasted. */
    long arrival;

    long asyncNanos;

    /** The number of the collective in which its team still was when this call gave up. */
    long stuckIn = NO_COLLECTIVE;

    /** Written after the fields that {@link #begin} sets, so that a snapshot sees those. */
    volatile boolean inProgress;

    /** Whether the call is over, and the thread is only adding it to the totals. */
    volatile boolean ending;

    /** For a wait that is timed from outside, whether others at its line may have gone unseen. */
    boolean mayHideOthers;

    boolean hadDeepStack;

    Timeline.Spread spread = Timeline.Spread.BETWEEN_HANDLERS;

    /** Null until the thread has to do with an async call. */
    volatile @Nullable Waiter waiter;

    /** While the thread runs an async call's callbacks, the one that started that call. */
    volatile @Nullable Waiter worksFor;

    private final Tally tally;
    private final @Nullable CallEvent[] events = new CallEvent[Activity.values().length];
    private final Handling handling = new Handling();
    private int depth;

    /** The part of its time in which the application's own code ran. */
    private long computingNanos;

    /** A stretch of a call in which the application's own code runs. */
    public final class Handling implements AutoCloseable {
        private long since;
        private volatile boolean lasts;

        @Override
        public void close() {
            lasts = false;
            long now = System.nanoTime();
            computingNanos += now - since;
            tally.addHandling(since, now);
        }
    }

    Call(Tally tally, Thread thread) {
        this.tally = tally;
        this.thread = thread;
    }

    /** Another thread's wait for an async call. */
    static Call ofWait(Tally tally, Thread thread, AsyncCall reason, long start, long computingNanos) {
        Call call = ofWait(tally, thread, reason.activity(), start, computingNanos);
        reason.describe(call);
        return call.variant(FUTURE_WAIT);
    }

    /** The same where it is not known for which. */
    static Call ofWait(Tally tally, Thread thread, Activity activity, long start, long computingNanos) {
        Call call = new Call(tally, thread);
        call.activity = activity;
        call.start = start;
        call.computingNanos = computingNanos;
        call.depth = 1;
        call.spread = Timeline.Spread.EVENLY;
        return call.variant(FUTURE_WAIT);
    }

    /** Adds bytes that the call is given or fills. */
    public Call moves(long count) {
        bytes += count;
        return this;
    }

    /** Adds bytes that go to a PE. */
    public Call sends(int pe, long count) {
        tally.traffic.add(pe, count, false);
        return with(pe).moves(count);
    }

    /** Adds so many elements for each PE, which go to it or are fetched from it. */
    public void spreads(long[] elements, int width, boolean fetching) {
        for (int pe = 0; pe < elements.length; pe++) {
            if (elements[pe] > 0) {
                tally.traffic.add(pe, elements[pe] * width, fetching);
                bytes += elements[pe] * width;
            }
        }
        variant = fetching ? GET : 0;
    }

    /** Names the other PE. A negative number means any. */
    public Call with(int pe) {
        if (depth == 1) {
            peer = Math.max(pe, NOBODY);
        }
        return this;
    }

    /** Notes that it only starts an async call. */
    public Call starts() {
        awaitsPeer &= depth > 1;
        return this;
    }

    public Call on(String teamName) {
        team = teamName;
        return this;
    }

    /** Notes that it waits for that team's collectives. */
    public Call needs(long teamNumber) {
        if (teamId == NO_TEAM) {
            teamId = teamNumber;
        }
        return this;
    }

    /** Tells calls of one activity apart, such as by their tags. Each variant has exact totals of its own. */
    public Call variant(int number) {
        variant = number & (Stratum.VARIANTS - 1);
        return this;
    }

    /** Notes that this PE reaches a team's collective of that number. Of several in one call, the first counts. */
    public Call arrives(long team, long number, int size) {
        if (sequence == NO_COLLECTIVE) {
            teamId = team;
            sequence = number;
            members = size;
            arrival = depth == 1 ? start : System.nanoTime();
        }
        return this;
    }

    /** Gives the time from an async collective's start to its end, which takes the place of this call's own. */
    public void lasted(long nanos) {
        asyncNanos = nanos;
    }

    /** Notes that it gives up while its team is in the collective of that number. */
    public void givesUp(long number) {
        stuckIn = number;
    }

    @Override
    public void close() {
        if (--depth == 0) {
            tally.end(this);
        }
    }

    Call puts(int pe, long count) {
        return isPartOfTransfer() ? this : sends(pe, count);
    }

    Call gets(int pe, long count) {
        if (isPartOfTransfer()) {
            return this;
        }
        tally.traffic.add(pe, count, true);
        return with(pe).moves(count).variant(GET);
    }

    void begin(Activity kind) {
        if (depth > 0) {
            depth++;
            return;
        }
        activity = kind;
        variant = 0;
        bytes = 0;
        peer = NOBODY;
        awaitsPeer = true;
        team = "";
        teamId = NO_TEAM;
        sequence = NO_COLLECTIVE;
        asyncNanos = 0;
        stuckIn = NO_COLLECTIVE;
        computingNanos = 0;
        event().begin();
        start = System.nanoTime();
        inProgress = true;
        depth = 1;
    }

    Handling beginHandling() {
        handling.since = System.nanoTime();
        handling.lasts = true;
        return handling;
    }

    /** Whether the thread is in a call, and not in one of its handlers. Any thread may ask. */
    boolean isInLibrary() {
        return inProgress && !handling.lasts;
    }

    /** Whether the thread is alive, and is the application's or runs its callbacks. Any thread may ask. */
    boolean runsApplication() {
        return thread.isAlive() && (worksFor != null || !PlatformThreads.belongsToJmca(thread));
    }

    /** The wait outside the library in which the last look found the thread. */
    @Nullable
    FutureWait currentWait() {
        Waiter known = waiter;
        return known == null ? null : known.currentWait();
    }

    void addTo(Timeline timeline, long end) {
        long from = Math.min(start, end) - tally.origin;
        timeline.add(activity, from, end - tally.origin, nanosUntil(end), spread);
    }

    /** The time in the library until then. */
    long nanosUntil(long now) {
        return Math.max(0, now - start - computingNanos);
    }

    CallEvent event() {
        CallEvent event = events[activity.ordinal()];
        if (event == null) {
            event = CallEvent.Factory.of(activity);
            events[activity.ordinal()] = event;
        }
        return event;
    }

    /** This PE's part in the collective, as it stands at that time. */
    Arrival arrivalUntil(long now) {
        return new Arrival(teamId, sequence, members, asyncNanos > 0 ? asyncNanos : now - arrival - computingNanos);
    }

    /** A transfer has counted all its bytes, whichever pieces it is cut into. */
    private boolean isPartOfTransfer() {
        return depth > 1 && activity == Activity.TRANSFER;
    }
}
