package org.jmca.core.mailbox;

/**
 * Which neighbour gets an item first. The members fill a grid row by row. An item moves along its source's row to the
 * relay in its target's column, and then along that column. A small team is a single column, and so has no relays.
 */
record Routing(int size, int columns) {
    static Routing of(int size, int directLimit) {
        return new Routing(size, size <= directLimit ? 1 : (int) Math.ceil(Math.sqrt(size)));
    }

    boolean hasRelays() {
        return columns > 1;
    }

    /** The most members that one sends to, itself included. */
    int outboxes() {
        return columns - 1 + Math.ceilDiv(size, columns);
    }

    /** Whether items go straight from one to the other. Between other neighbours, all items are for a relay. */
    boolean isDirect(int from, int to) {
        return from % columns == to % columns;
    }

    int nextHop(int from, int to) {
        if (isDirect(from, to)) {
            return to;
        }
        int relay = from - from % columns + to % columns;
        if (relay < size) {
            return relay;
        }
        // The last row is short. Its members borrow different full rows, so that no relay serves many more than others.
        int row = from % columns % (size / columns);
        return row * columns + to % columns;
    }
}
