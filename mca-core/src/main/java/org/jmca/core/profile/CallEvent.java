package org.jmca.core.profile;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/** One call of the application's, with its stack. */
@Category({"JMCA", "Calls"})
abstract class CallEvent extends PeEvent {
    @Label("Call")
    String call = "";

    @Label("Line")
    String line = "";

    @Label("Team")
    String team = "";

    @Label("Peer")
    @Description("The other PE, or -1")
    int peer;

    @Label("Bytes")
    @DataAmount
    long bytes;

    @Label("Offset")
    @Description("From the job's start to the call's")
    @Timespan
    long offset;

    /**
     * Flight Recorder loads an event's superclass while it instruments the event. So that superclass must not mention
     * its subclasses, which verifying it would load a second time.
     */
    static final class Factory {
        private Factory() {}

        static CallEvent of(Activity activity) {
            return switch (activity) {
                case COLLECTIVE -> new Collective();
                case MESSAGE -> new Message();
                case AWAIT -> new Await();
                case QUIET -> new Quiet();
                case LOCK -> new Lock();
                case MAILBOX -> new Mailbox();
                case TRANSFER -> new Transfer();
            };
        }
    }

    void record(Tally tally, Call ended, Place place) {
        call = place.call();
        line = place.line();
        team = ended.team;
        peer = ended.peer;
        bytes = ended.bytes;
        offset = ended.start - tally.origin;
        commitFor(tally);
    }

    @Name("org.jmca.Collective")
    @Label("Collective")
    static final class Collective extends CallEvent {}

    @Name("org.jmca.Message")
    @Label("Message")
    static final class Message extends CallEvent {}

    @Name("org.jmca.Await")
    @Label("Await")
    static final class Await extends CallEvent {}

    @Name("org.jmca.Quiet")
    @Label("Quiet")
    static final class Quiet extends CallEvent {}

    @Name("org.jmca.Lock")
    @Label("Lock")
    static final class Lock extends CallEvent {}

    @Name("org.jmca.Mailbox")
    @Label("Mailbox")
    static final class Mailbox extends CallEvent {}

    @Name("org.jmca.Transfer")
    @Label("Put, Get or Atomic")
    static final class Transfer extends CallEvent {}

    @Name("org.jmca.FutureWait")
    @Label("Wait for a Dependent Future")
    @Description("Any thread may record it after its end, so the event's own thread and time are not the wait's")
    @StackTrace(false)
    static final class Wait extends CallEvent {
        @Label("Length")
        @Timespan
        long length;

        @Label("Waiter's Id")
        long waiterId;

        @Label("Waiter")
        String waiter = "";

        void record(Tally tally, Call ended, Place place, long end) {
            length = end - ended.start;
            waiterId = ended.thread.threadId();
            waiter = ended.thread.getName();
            record(tally, ended, place);
        }
    }
}
