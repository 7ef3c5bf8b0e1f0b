package org.jmca.core.lifecycle;

/** What {@link Lifecycle} has the stack do as the PE ends. */
public interface Layers {
    /** Makes progress threads and waiting threads look at the job's state. For any thread and context. */
    void wakeAll();

    /** Waits for this PE's async collectives and one-sided operations. */
    void completeWork();

    /** Returns when every PE has called it. */
    void meetToClose();

    /** Returns when every PE has left {@link #meetToClose}, and so none minds a peer that goes away. */
    void part();

    /** Makes calls on arrays throw, so that other threads' puts cannot keep {@link #drain} busy. */
    void refuseWork();

    /** Waits, but not for long, until peers have what this PE has sent, the notice of an early end too. */
    void drain();

    /** Stops the threads, and frees all that the stack has opened. */
    void release();

    /** Ends the components but the launcher's, ahead of an {@code exit}. All arrays stay mapped. */
    void closeComponents();

    /** Tells the launcher that this PE ended in good order, ahead of an {@code exit}. */
    void leaveLauncher();
}
