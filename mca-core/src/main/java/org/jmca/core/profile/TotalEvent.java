package org.jmca.core.profile;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/** A part of a {@link Snapshot}. The newest snapshot holds the totals, however many older events have been dropped. */
@Category({"JMCA", "Totals"})
@StackTrace(false)
abstract class TotalEvent extends PeEvent {
    @Label("Until")
    @Description("From the job's start to the snapshot, and the same for all its events")
    @Timespan
    long until;

    @Name("org.jmca.Summary")
    @Label("Summary")
    @Description("The last event of a snapshot")
    @Period("endChunk")
    static final class Summary extends TotalEvent {
        @Label("PEs")
        int pes;

        @Label("Host")
        String host = "";

        @Label("JVM")
        @Description("A random number that the PEs in one JVM share")
        long jvm;

        @Label("Since")
        @Description("From the job's start to the start of counting")
        @Timespan
        long since;

        @Label("Missing Option")
        @Description("The JVM's option for want of which futures could not be followed, or empty")
        String missingOption = "";

        @Label("Last")
        @Description("Whether the PE or the recording ended with this snapshot")
        boolean last;

        @Label("Closed")
        @Description("Whether the PE had closed or called exit")
        boolean closed;

        @Label("Ending")
        @Description("Why the job ended early, or empty")
        String ending = "";
    }

    @Name("org.jmca.Site")
    @Label("Call Site")
    static final class SiteTotal extends TotalEvent {
        @Label("Site")
        int site;

        @Label("Activity")
        String activity = "";

        @Label("Call")
        String call = "";

        @Label("Method")
        String method = "";

        @Label("Line")
        String line = "";

        @Label("Calls")
        long calls;

        @Label("Bytes")
        @DataAmount
        long bytes;

        @Label("Waited")
        @Timespan
        long waited;

        @Label("Estimated")
        @Description("Whether a sample decided how many calls were this line's")
        boolean estimated;

        @Label("Unfinished")
        @Description("Whether this is a call that had not returned")
        boolean unfinished;
    }

    @Name("org.jmca.Stall")
    @Label("Stall")
    @Description("How long a site has waited for a collective without seeing its end")
    static final class SiteStall extends TotalEvent {
        @Label("Site")
        int site;

        @Label("Team")
        long team;

        @Label("Sequence")
        long sequence;

        @Label("Waited")
        @Timespan
        long waited;
    }

    @Name("org.jmca.Membership")
    @Label("Membership")
    static final class Membership extends TotalEvent {
        @Label("Team")
        long team;

        @Label("Reached")
        @Description("At how many of the team's collectives this PE has arrived")
        long reached;
    }

    @Name("org.jmca.Arrival")
    @Label("Arrival")
    @Description("This PE's part in one collective. The member that spent the least time inside came last.")
    static final class SiteArrival extends TotalEvent {
        @Label("Site")
        @Description("0 for an async collective, whether or not this PE waited for it")
        int site;

        @Label("Team")
        long team;

        @Label("Sequence")
        long sequence;

        @Label("Members")
        int members;

        @Label("Inside")
        @Timespan
        long inside;
    }

    @Name("org.jmca.PeerWait")
    @Label("Wait for a Peer")
    @Description("How long a site's messages waited for one PE")
    static final class SitePeer extends TotalEvent {
        @Label("Site")
        int site;

        @Label("Peer")
        int peer;

        @Label("Waited")
        @Timespan
        long waited;
    }

    @Name("org.jmca.Interval")
    @Label("Interval")
    @Description("How long the PE waited in calls of one activity during a part of the job, with no thread computing")
    static final class Interval extends TotalEvent {
        @Label("Activity")
        String activity = "";

        @Label("Offset")
        @Timespan
        long offset;

        @Label("Length")
        @Timespan
        long length;

        @Label("Waited")
        @Timespan
        long waited;
    }

    @Name("org.jmca.Traffic")
    @Label("Traffic")
    @Description("What this PE has sent to one PE so far, and read from it")
    @Period("1 s")
    static final class PeerTraffic extends TotalEvent {
        @Label("Peer")
        int peer;

        @Label("Operations")
        long operations;

        @Label("Sent")
        @DataAmount
        long sent;

        @Label("Fetched")
        @DataAmount
        long fetched;
    }
}
