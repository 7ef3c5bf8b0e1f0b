package org.jmca.core.profile;

/** What a PE's threads do, from the least to the most. */
enum Work {
    NONE,
    /** A thread sleeps or does I/O, and is in no task. */
    PAUSE,
    /** It may be an endless loop, such as a heartbeat's. */
    PAUSE_IN_EXECUTORS_TASK,
    /** A thread computes, or sleeps or does I/O in a future's task or callback. */
    SURE
}
