package org.jmca.runtime;

import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/** A call on a virtual thread, which the test can see parked in a wait. */
record Parked<T>(Thread thread, FutureTask<T> task) {
    static <T> Parked<T> start(Callable<T> call) {
        FutureTask<T> task = new FutureTask<>(call);
        return new Parked<>(Thread.startVirtualThread(task), task);
    }

    /** Returns once the thread is parked beneath a method of that name, or has ended. */
    Parked<T> in(String method) throws InterruptedException {
        while (thread.isAlive() && !isParkedIn(method)) {
            Thread.sleep(1);
        }
        return this;
    }

    T get() throws Exception {
        return task.get();
    }

    private boolean isParkedIn(String method) {
        String frames = Arrays.toString(thread.getStackTrace());
        return frames.contains("LockSupport.park") && frames.contains(method + "(");
    }
}
