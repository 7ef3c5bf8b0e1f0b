package org.jmca.core.profile;

/**
 * What looks have found the PE's threads doing beside a wait.
 *
 * @param allBlocked at the last look none slept or did I/O, so that only a call could wake any
 * @param callerPaused at some look, one that has called JMCA slept or did I/O
 * @param ownerWaited at some look, one was blocked while it expected a callback of its own
 */
record Company(boolean allBlocked, boolean callerPaused, boolean ownerWaited) {
    static final Company UNSEEN = new Company(false, false, false);

    Company then(Company look) {
        return new Company(look.allBlocked, callerPaused || look.callerPaused, ownerWaited || look.ownerWaited);
    }
}
