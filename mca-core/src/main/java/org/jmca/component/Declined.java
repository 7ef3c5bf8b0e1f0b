package org.jmca.component;

/** Thrown by a component that cannot serve here. It is no error as long as another component can. */
public final class Declined extends Exception {
    private static final long serialVersionUID = 1;

    /** Declines for a reason that a user can act on, such as "no RDMA device has an active port". */
    public Declined(String reason) {
        super(reason, null, false, false);
    }
}
