package org.jmca.bcol.iboffload.algorithm;

/** The algorithms that move envelopes: the barriers, the fan-in and the fan-out. They allocate nothing. */
public final class Exchanges {
    private final Plan plan;
    private final Tree tree;

    public Exchanges(Plan plan) {
        this.plan = plan;
        tree = plan.tree(0);
    }

    public void exchange() {
        switch (plan.settings.barrier) {
            case RECURSIVE_DOUBLING -> multiply(2);
            case K_NOMIAL -> multiply(Math.min(plan.settings.radix, plan.size));
            case FAN_IN_OUT -> {
                fanIn();
                fanOut();
            }
        }
    }

    public void fanIn() {
        for (int i = 0; i < tree.childCount; i++) {
            plan.mergeEnvelope(tree.children[i]);
        }
        plan.endRound();
        if (!tree.isRoot()) {
            plan.sendEnvelope(tree.parent());
            plan.endRound();
        }
    }

    public void fanOut() {
        if (!tree.isRoot()) {
            plan.takeEnvelope(tree.parent());
            plan.endRound();
        }
        for (int i = tree.childCount - 1; i >= 0; i--) {
            plan.sendEnvelope(tree.children[i]);
        }
        plan.endRound();
    }

    /** Each round multiplies by the radix what a member has heard of. Those past its last power use a partner. */
    private void multiply(int radix) {
        int core = 1;
        while (core <= plan.size / radix) {
            core *= radix;
        }
        if (plan.me >= core) {
            plan.sendEnvelope(plan.me % core);
            plan.takeEnvelope(plan.me % core);
            return;
        }
        for (int extra = plan.me + core; extra < plan.size; extra += core) {
            plan.mergeEnvelope(extra);
        }
        plan.endRound();
        for (int stride = 1; stride < core; stride *= radix) {
            meet(radix, stride);
        }
        for (int extra = plan.me + core; extra < plan.size; extra += core) {
            plan.sendEnvelope(extra);
        }
    }

    /** All who meet must get the same bits, so all merge in the order of their indexes. The first two commute. */
    private void meet(int radix, int stride) {
        int mine = plan.me / stride % radix;
        int first = plan.me - mine * stride;
        for (int i = 1; i < radix; i++) {
            plan.sendEnvelope(first + (mine + i) % radix * stride);
        }
        for (int i = 0; i < radix; i++) {
            if (i == mine) {
                if (mine > 1) {
                    plan.mergeSentEnvelope();
                }
            } else if (i == 0 && mine > 1) {
                plan.takeEnvelope(first);
            } else {
                plan.mergeEnvelope(first + i * stride);
            }
        }
        plan.endRound();
    }
}
