package org.jmca.core.net;

import java.util.Arrays;

/** Lanes that any thread may read without a lock. Changes need the root {@link LaneTracker}'s monitor. */
final class LaneSet {
    private volatile CountedLane[] lanes = {};
    private volatile boolean severalPaths;

    CountedLane[] all() {
        return lanes;
    }

    boolean hasSeveralPaths() {
        return severalPaths;
    }

    void add(CountedLane lane) {
        CountedLane[] more = Arrays.copyOf(lanes, lanes.length + 1);
        more[lanes.length] = lane;
        lanes = more;
        severalPaths = severalPaths || !lane.path.equals(more[0].path);
    }

    void removeAllOf(LaneTracker owner) {
        CountedLane[] rest =
                Arrays.stream(lanes).filter(lane -> lane.owner != owner).toArray(CountedLane[]::new);
        lanes = rest;
        severalPaths = Arrays.stream(rest).anyMatch(lane -> !lane.path.equals(rest[0].path));
    }
}
