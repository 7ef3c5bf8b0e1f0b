package org.jmca.spml.ikrit;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jmca.spi.job.Progress;
import org.jspecify.annotations.Nullable;

/**
 * Passes other hosts' puts on to this host's PEs, in progress context: by a copy where the target is mapped, else as
 * messages. Markers take the same way, so they cannot overtake a put. What cannot leave at once is held, and counts
 * against its origin's {@link RelayCredit}.
 */
final class Relay implements Progress.Task {
    private final Services services;
    private final RelayMap map;
    private final Target target;
    private final @Nullable Account[] accounts;
    private final @Nullable Backlog[] backlogs;
    private final List<Backlog> stalled = new ArrayList<>();
    private volatile boolean holding;

    Relay(Services services, RelayMap map, Target target) {
        this.services = services;
        this.map = map;
        this.target = target;
        this.accounts = new Account[services.job().nPes()];
        this.backlogs = new Backlog[services.job().nPes()];
    }

    /** Takes a PUT, PUT_VALUE or MARK that an origin wants passed on to PE {@code to}. */
    void pass(int origin, long to, int kind, long b, long c, long d, MemorySegment buffer, long at, int length) {
        if (map.between(origin, to) != services.job().myPe()) {
            target.refuse(origin, Wire.DIRECT, Wire.BAD_RELAY);
            return;
        }
        Account account = accountOf(origin);
        int cost = length + Wire.OVERHEAD;
        account.held += cost;
        if (account.held > RelayCredit.WINDOW) {
            target.refuse(origin, to, Wire.NO_CREDIT);
            account.settle(cost);
        } else if (services.network().endpoint((int) to).isMapped()) {
            target.accept(origin, to, kind, b, c, d, buffer, at, length);
            account.settle(cost);
        } else {
            backlogOf((int) to).forward(account, kind, b, c, d, buffer, at, length);
        }
    }

    @Override
    public int run() {
        if (!holding) {
            return 0;
        }
        int sent = 0;
        for (int i = stalled.size() - 1; i >= 0; i--) {
            Backlog backlog = stalled.get(i);
            sent += backlog.retry();
            if (backlog.queue.isEmpty()) {
                stalled.remove(i);
            }
        }
        holding = !stalled.isEmpty();
        return sent;
    }

    @Override
    public boolean pending() {
        return holding;
    }

    private Account accountOf(int origin) {
        Account account = accounts[origin];
        if (account == null) {
            account = new Account(origin);
            accounts[origin] = account;
        }
        return account;
    }

    private Backlog backlogOf(int pe) {
        Backlog backlog = backlogs[pe];
        if (backlog == null) {
            backlog = new Backlog(pe);
            backlogs[pe] = backlog;
        }
        return backlog;
    }

    /** The relay's side of one origin's credit. */
    private final class Account {
        private final int origin;
        private long held;
        private long passedOn;
        private long reported;

        Account(int origin) {
            this.origin = origin;
        }

        void settle(int cost) {
            held -= cost;
            passedOn += cost;
            if (passedOn - reported >= RelayCredit.MAX_PIECE) {
                reported = passedOn;
                services.channel().post(origin, Wire.RELAY_CREDIT, passedOn, 0, 0, 0);
            }
        }
    }

    private record Held(Account account, int cost, int kind, long b, long c, long d, MemorySegment payload) {}

    /** What waits for room on the way to one target. */
    private final class Backlog {
        private final int pe;
        private final int maxPiece;
        private final Queue<Held> queue = new ArrayDeque<>();

        Backlog(int pe) {
            this.pe = pe;
            this.maxPiece = services.network().endpoint(pe).maxPayload();
        }

        /** Sends a message on. The second hop may carry less than the first, so a put is cut anew. */
        void forward(Account account, int kind, long b, long c, long d, MemorySegment buffer, long at, int length) {
            int fault = target.check(kind, b, c, d, length);
            if (fault != Wire.NO_FAULT) {
                // The target tells the origin, so that the answer to a later marker cannot overtake the refusal.
                sendOrHold(account, length + Wire.OVERHEAD, Wire.REFUSED, fault, 0, 0, buffer, at, 0);
                return;
            }
            if (kind != Wire.PUT) {
                sendOrHold(account, Wire.OVERHEAD, kind, b, c, d, buffer, at, 0);
                return;
            }
            int width = Wire.width(d);
            for (int done = 0; done < length; done += maxPiece) {
                int piece = Math.min(maxPiece, length - done);
                int cost = done == 0 ? piece + Wire.OVERHEAD : piece;
                long location = Wire.advance(b, c, width, done);
                sendOrHold(account, cost, kind, location, c, Wire.shape(width, piece), buffer, at + done, piece);
            }
        }

        private void sendOrHold(
                Account account, int cost, int kind, long b, long c, long d, MemorySegment data, long at, int length) {
            if (queue.isEmpty()) {
                if (trySend(account, kind, b, c, d, data, at, length)) {
                    account.settle(cost);
                    return;
                }
                stalled.add(this);
                holding = true;
            }
            MemorySegment copy = Elements.allocate(length);
            MemorySegment.copy(data, at, copy, 0, length);
            queue.add(new Held(account, cost, kind, b, c, d, copy));
        }

        int retry() {
            int sent = 0;
            for (Held next = queue.peek(); next != null; next = queue.peek()) {
                int length = (int) next.payload.byteSize();
                if (!trySend(next.account, next.kind, next.b, next.c, next.d, next.payload, 0, length)) {
                    break;
                }
                queue.remove();
                next.account.settle(next.cost);
                sent++;
            }
            return sent;
        }

        private boolean trySend(
                Account account, int kind, long b, long c, long d, MemorySegment data, long at, int length) {
            return services.channel().trySend(pe, kind + Wire.FROM_RELAY, account.origin, b, c, d, data, at, length);
        }
    }
}
