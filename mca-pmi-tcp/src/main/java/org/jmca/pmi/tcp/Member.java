package org.jmca.pmi.tcp;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jmca.component.Log;
import org.jmca.pmi.tcp.Message.Kind;
import org.jmca.spi.pmi.JoinRequest;
import org.jspecify.annotations.Nullable;

/** The part of every PE but PE 0: it calls until the coordinator admits it, and then relays both ways. */
final class Member implements Role, Link.Handler {
    private static final long SHORTEST_PAUSE_NANOS = 1_000_000;
    private static final long LONGEST_PAUSE_NANOS = 500_000_000;

    /** A PE that has just left a job may call for the next before PE 0 has read its goodbye. */
    private static final long NUMBER_IN_USE_GRACE_NANOS = 2_000_000_000;

    /** Where PE 0 may be. It is asked before each round of calls. */
    interface Addresses {
        List<InetSocketAddress> lookUp() throws UnknownHostException;
    }

    private final EventLoop loop;
    private final Secret secret;
    private final JoinRequest request;
    private final Addresses addresses;
    private final Consumer<Message> inbox;
    private final Log log;
    private final long start;
    private @Nullable Link link;
    private String obstacle = "no answer";
    private long numberInUseSince = -1;
    private boolean done;

    Member(EventLoop loop, Secret secret, JoinRequest request, Addresses addresses, Consumer<Message> inbox, Log log) {
        this.loop = loop;
        this.secret = secret;
        this.request = request;
        this.addresses = addresses;
        this.inbox = inbox;
        this.log = log;
        this.start = loop.now();
    }

    static String numberInUse(JoinRequest request) {
        return "two processes have joined as PE " + request.pe() + ": the job at " + request.way()
                + " is running with the other. Give each PE its own number, and each job its own port";
    }

    void call() {
        if (done) {
            return;
        }
        try {
            new Dialer(loop, secret, request.pe(), request.nPes(), this::roundEnded).call(addresses.lookUp());
        } catch (UnknownHostException e) {
            callAgain("its name does not resolve");
        }
    }

    private void roundEnded(Dialer.Outcome outcome) {
        switch (outcome) {
            case Dialer.Answered answered -> answered(answered);
            case Dialer.Unanswered unanswered -> unanswered(unanswered);
        }
    }

    private void answered(Dialer.Answered answered) {
        Message answer = answered.answer();
        if (answer.kind() != Kind.BUSY) {
            link = answered.link();
            link.trust(answered.incoming(), answered.outgoing(), this);
            log.log(Log.INFO, "PE " + request.pe() + " has reached PE 0");
            inbox.accept(answer);
            return;
        }
        answered.link().close();
        if (!answer.flag()) {
            numberInUseSince = -1;
        } else if (numberInUseSince < 0) {
            numberInUseSince = loop.now();
        } else if (loop.now() - numberInUseSince > NUMBER_IN_USE_GRACE_NANOS) {
            giveUp(Message.NO_PE, numberInUse(request));
        }
        callAgain(answer.flag() ? numberInUse(request) : answer.text());
    }

    private void unanswered(Dialer.Unanswered round) {
        boolean fixedAddress = request.way() instanceof JoinRequest.Address;
        if (fixedAddress && round.wrongSecret()) {
            giveUp(
                    Message.NO_PE,
                    "wrong secret: PE 0 at " + request.way() + " and PE " + request.pe()
                            + " have different secrets. Give all PEs the same secret, and each job its own port");
        } else if (!fixedAddress && round.allRefused()) {
            // PE 0 was listening when it gave its addresses to the all-gather.
            giveUp(0, "it has stopped listening, or btl_tcp_if_include names the wrong network (" + round.why() + ")");
        }
        callAgain(round.why());
    }

    /** The pause grows with the wait, so that a PE 0 that is just behind is met at once and a late one is not flooded. */
    private void callAgain(String why) {
        if (!why.equals(obstacle)) {
            log.log(Log.INFO, "PE " + request.pe() + " is waiting for PE 0 (" + why + ")");
        }
        obstacle = why;
        long pause = Math.clamp((loop.now() - start) / 8, SHORTEST_PAUSE_NANOS, LONGEST_PAUSE_NANOS);
        loop.schedule(Duration.ofNanos(pause), this::call);
    }

    private void giveUp(int pe, String why) {
        done = true;
        inbox.accept(Message.failed(pe, why));
    }

    @Override
    public void send(Message message) {
        done |= message.kind() == Kind.BYE;
        if (link != null) {
            link.send(message);
        } else if (message.kind() == Kind.TIMED_OUT) {
            giveUp(
                    Message.NO_PE,
                    "start-up timed out after " + message.text() + ": PE 0 never came, or cannot be"
                            + " reached through " + request.way() + " (" + obstacle + ")");
        }
    }

    @Override
    public void running() {
        if (link != null) {
            link.stopProbing();
        }
    }

    @Override
    public void frame(Link from, byte[] frame) throws IOException {
        Message message = Message.decode(frame);
        if (message.kind() == Kind.BYE) {
            from.close();
        }
        inbox.accept(message);
    }

    @Override
    public void ended(Link from, IOException why) {
        if (!done) {
            giveUp(0, "it ended without closing (the connection to it: " + why.getMessage() + ")");
        }
    }
}
