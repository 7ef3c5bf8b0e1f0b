package org.jmca.bcol.iboffload.algorithm;

/** An algorithm that does the same to each segment of the data. A member goes on while others finish earlier ones. */
final class Pipeline implements Algorithm {
    /** Writes the rounds of one segment. */
    @FunctionalInterface
    interface Stage {
        void plan(long offset, long length);
    }

    private final long total;
    private final long segment;
    private final Stage stage;
    private long offset;

    Pipeline(long total, long segment, Stage stage) {
        this.total = total;
        this.segment = segment;
        this.stage = stage;
    }

    /** One part for all the data, for an algorithm that needs no scratch and forwards nothing. */
    static Pipeline whole(Runnable rounds) {
        return new Pipeline(1, 1, (offset, length) -> rounds.run());
    }

    @Override
    public boolean planNext() {
        if (offset == total) {
            return false;
        }
        long length = Math.min(segment, total - offset);
        stage.plan(offset, length);
        offset += length;
        return true;
    }
}
