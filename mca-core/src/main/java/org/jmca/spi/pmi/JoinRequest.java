package org.jmca.spi.pmi;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What an application's {@code Rendezvous} asks for. Core then selects the pmi component named {@link #COMPONENT}, and
 * gives it this as a service.
 *
 * @param pe this PE's number
 * @param nPes the number of PEs in the job
 * @param way how the PEs find PE 0
 * @param timeout how long to wait for the others, or null to leave that to the settings
 */
public record JoinRequest(
        int pe, int nPes, Way way, @Nullable Duration timeout) {
    /** The name of the pmi component that serves a request. */
    public static final String COMPONENT = "tcp";

    /** The most PEs that a request may name. */
    public static final int MAX_PES = 1 << 16;

    /** Refuses numbers that fit no job, and a timeout that is not positive. */
    public JoinRequest {
        Objects.requireNonNull(way);
        if (nPes < 1 || nPes > MAX_PES) {
            throw new IllegalArgumentException("a job has 1 to " + MAX_PES + " PEs, not " + nPes);
        }
        if (pe < 0 || pe >= nPes) {
            throw new IllegalArgumentException(
                    "there is no PE " + pe + " in a job of " + nPes + "; its PEs are 0 to " + (nPes - 1));
        }
        if (timeout != null && !timeout.isPositive()) {
            throw new IllegalArgumentException("the timeout must be positive, not " + timeout);
        }
    }

    /** How the PEs find PE 0. */
    public sealed interface Way {}

    /**
     * All PEs know PE 0's address and share a secret.
     *
     * @param address where PE 0 listens; an unresolved name is looked up at each attempt
     * @param secret white space around it and a byte order mark do not count, since it often comes from a file
     */
    public record Address(InetSocketAddress address, String secret) implements Way {
        /** The fewest characters in a secret. */
        public static final int MIN_SECRET = 16;

        /** Refuses port 0, and a missing or short secret. */
        public Address {
            if (address.getPort() == 0) {
                throw new IllegalArgumentException("the address needs a port that all PEs know, not 0");
            }
            Objects.requireNonNull(
                    secret, "the secret is null: all PEs need the same one. Make one with `openssl rand -hex 32`");
            secret = secret.replace("\uFEFF", "").strip();
            if (secret.length() < MIN_SECRET) {
                throw new IllegalArgumentException("the secret is too short: it needs at least " + MIN_SECRET
                        + " characters. Make one with `openssl rand -hex 32`");
            }
        }

        /** Leaves out the secret. */
        @Override
        public String toString() {
            String host = address.getHostString();
            return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
        }
    }

    /**
     * Another system's all-gather carries PE 0's addresses and a secret.
     *
     * @param function takes this PE's string, and returns all PEs' strings in PE order
     */
    public record AllGather(Function<String, List<String>> function) implements Way {
        /** Refuses null. */
        public AllGather {
            Objects.requireNonNull(function);
        }

        @Override
        public String toString() {
            return "an all-gather";
        }
    }
}
