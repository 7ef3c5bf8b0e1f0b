package org.jmca.pmi.tcp;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jmca.component.Log;
import org.jmca.component.SetupException;
import org.jmca.pmi.tcp.Message.Kind;
import org.jmca.spi.pmi.JoinRequest;
import org.jmca.spi.pmi.Launcher;
import org.jmca.spi.pmi.ListenPolicy;
import org.jspecify.annotations.Nullable;

/** The application's side of start-up: it hands its calls to the {@link EventLoop}, and waits on the {@link Inbox}. */
final class TcpLauncher implements Launcher {
    /** How long PE 0 gets to say who is missing, once this PE's time has run out. */
    private static final Duration VERDICT_PATIENCE = Duration.ofSeconds(2);

    private final JoinRequest request;
    private final Duration timeout;
    private final Log log;
    private final Inbox inbox;
    private final EventLoop loop;
    private final CompletableFuture<String> ownString = new CompletableFuture<>();
    private final List<String> forAll = new ArrayList<>();
    private final List<String> forFirstPe = new ArrayList<>();

    /** Only the loop's thread uses it. */
    private @Nullable Role role;

    TcpLauncher(JoinRequest request, Duration timeout, Log log) {
        this.request = request;
        this.timeout = timeout;
        this.log = log;
        this.inbox = new Inbox(request.pe());
        this.loop = new EventLoop("jmca-pmi-tcp-" + request.pe(), this::loopCrashed);
    }

    /** Returns once all PEs have come. */
    void join(@Nullable ListenPolicy policy) {
        long start = System.nanoTime();
        refuseIfInterrupted();
        switch (request.way()) {
            case JoinRequest.Address way ->
                loop.execute(() -> role = new FixedAddress(loop, request, way, inbox, log).start());
            case JoinRequest.AllGather way -> meetThrough(way, policy);
        }
        refuseIfInterrupted();
        await(1, TimeUnit.NANOSECONDS.convert(timeout) - (System.nanoTime() - start));
    }

    private void meetThrough(JoinRequest.AllGather way, @Nullable ListenPolicy policy) {
        if (myPe() == 0) {
            loop.execute(() -> ownString.complete(coordinate(policy)));
        } else {
            ownString.complete(GatheredAddress.header(request));
        }
        GatheredAddress first =
                GatheredAddress.read(request, AllGatherCall.run(way.function(), ownString.join(), loop, timeout));
        if (myPe() > 0) {
            loop.execute(() -> {
                Member member = new Member(loop, new Secret(first.secret()), request, first::addresses, inbox, log);
                role = member;
                member.call();
            });
        }
    }

    private String coordinate(@Nullable ListenPolicy policy) {
        String secret = Secret.generate();
        Coordinator coordinator = new Coordinator(loop, new Secret(secret), nPes(), false, inbox);
        role = coordinator;
        String string = GatheredAddress.listen(request, secret, coordinator.acceptor, policy, log);
        coordinator.startIfAllCame();
        return string;
    }

    private void loopCrashed(Throwable cause) {
        ownString.complete(GatheredAddress.failure(request, cause.toString()));
        inbox.accept(Message.failed(myPe(), "its start-up thread threw " + cause));
    }

    @Override
    public int myPe() {
        return request.pe();
    }

    @Override
    public int nPes() {
        return request.nPes();
    }

    @Override
    public boolean singleMachine() {
        return inbox.allByLoopback();
    }

    @Override
    public synchronized void put(String key, String value) {
        forAll.addAll(List.of(key, value));
    }

    @Override
    public synchronized void putForFirstPe(String key, String value) {
        forFirstPe.addAll(List.of(key, value));
    }

    /** A new interrupt ends it, as it ends joining. A flag that was set before does not. */
    @Override
    public void fence() {
        int step = inbox.steps() + 1;
        send(takePuts());
        boolean interruptedBefore = Thread.interrupted();
        try {
            await(step, TimeUnit.NANOSECONDS.convert(timeout));
        } finally {
            if (interruptedBefore) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private synchronized Message takePuts() {
        Message fence = new Message(Kind.FENCE, myPe(), forAll.size(), false, new ArrayList<>(forAll));
        fence.texts().addAll(forFirstPe);
        forAll.clear();
        forFirstPe.clear();
        return fence;
    }

    @Override
    public String get(int pe, String key) {
        String value = inbox.value(key);
        if (value == null) {
            throw new SetupException("PE " + pe + " has not published " + key);
        }
        return value;
    }

    @Override
    public boolean collectsReports() {
        return false;
    }

    @Override
    public void startFailed(String how) {
        send(Message.failed(myPe(), how));
    }

    /** No launcher could end the processes. Core tells the other PEs itself, and each ends its own. */
    @Override
    public void abort(int status) {}

    @Override
    public void attach(Listener listener) {
        inbox.attach(listener);
        inRole(Role::running);
    }

    void close() {
        send(Message.of(Kind.BYE));
        loop.close();
    }

    private void send(Message message) {
        inRole(own -> own.send(message));
    }

    private void inRole(Consumer<Role> action) {
        loop.execute(() -> Optional.ofNullable(role).ifPresent(action));
    }

    private void await(int step, long nanos) {
        try {
            if (!inbox.await(step, nanos)) {
                send(Message.of(Kind.TIMED_OUT, false, describe(timeout)));
                // The coordinator fails the job now, even if this step has just been done.
                inbox.await(Integer.MAX_VALUE, VERDICT_PATIENCE.toNanos());
                throw new SetupException("start-up timed out after " + describe(timeout) + ": "
                        + (myPe() == 0 ? "the name server" : "PE 0, or the name server,") + " does not answer");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            refuseIfInterrupted();
        }
    }

    private void refuseIfInterrupted() {
        if (Thread.currentThread().isInterrupted()) {
            throw new SetupException("PE " + myPe() + " was interrupted while it joined the job");
        }
    }

    static String describe(Duration time) {
        return time.toMillisPart() == 0 ? time.toSeconds() + " s" : time.toMillis() + " ms";
    }
}
