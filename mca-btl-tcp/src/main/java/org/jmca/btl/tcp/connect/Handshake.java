package org.jmca.btl.tcp.connect;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import org.jmca.spi.job.Job;

/**
 * The three messages by which two PEs prove to each other that they know the job's secret. For progress context.
 *
 * <pre>
 * greeting, to the caller:    | magic | mark of the job and the listening PE | listener's challenge |
 * hello, to the listener:     | caller's PE | caller's challenge | proof |
 * verdict, to the caller:     | proof, a different one for yes and for no |
 * </pre>
 *
 * A proof is a keyed hash of its purpose, both PE numbers and both challenges, so it is worthless on another connection
 * or in the other direction. The listener speaks first, so that a caller sends nothing to a wrong address.
 */
public final class Handshake {
    private static final long MAGIC = 0x4a4d43412f746331L; // "JMCA/tc1"
    private static final int CHALLENGE = 16;
    private static final int HASH = 32;

    public static final int GREETING = Long.BYTES + HASH + CHALLENGE;
    public static final int HELLO = Integer.BYTES + CHALLENGE + HASH;
    public static final int VERDICT = HASH;
    static final int STRANGER = -1;

    /** The listener's answer to a hello. */
    enum Verdict {
        ACCEPTED,
        /** The two PEs have, or are about to have, another connection. */
        DUPLICATE,
        /** Not from a PE of this job. */
        FORGED
    }

    private enum Purpose {
        MARK('m'),
        CHALLENGE('c'),
        HELLO('h'),
        ACCEPT('a'),
        REFUSE('r');

        private final byte code;

        Purpose(char code) {
            this.code = (byte) code;
        }
    }

    private final Job job;
    private long challenges;

    public Handshake(Job job) {
        this.job = job;
    }

    public byte[] greeting() {
        return ByteBuffer.allocate(GREETING)
                .putLong(MAGIC)
                .put(mark(job.myPe()))
                .put(challenge())
                .array();
    }

    /** Whether it looks like this PE's greeting. That finds wrong addresses, but proves nothing: it may be a replay. */
    boolean isGreetingOf(int pe, byte[] greeting) {
        return ByteBuffer.wrap(greeting).getLong() == MAGIC
                && Arrays.equals(greeting, Long.BYTES, Long.BYTES + HASH, mark(pe), 0, HASH);
    }

    public byte[] hello(int listener, byte[] greeting) {
        ByteBuffer hello = ByteBuffer.allocate(HELLO).putInt(job.myPe()).put(challenge());
        return hello.put(proof(Purpose.HELLO, listener, greeting, hello.array()))
                .array();
    }

    /** The PE that has answered this PE's greeting, or {@link #STRANGER}. */
    int callerOf(byte[] greeting, byte[] hello) {
        byte[] given = Arrays.copyOfRange(hello, HELLO - HASH, HELLO);
        boolean proven = MessageDigest.isEqual(given, proof(Purpose.HELLO, job.myPe(), greeting, hello));
        return proven ? ByteBuffer.wrap(hello).getInt() : STRANGER;
    }

    byte[] verdict(boolean accepted, byte[] greeting, byte[] hello) {
        return proof(accepted ? Purpose.ACCEPT : Purpose.REFUSE, job.myPe(), greeting, hello);
    }

    Verdict readVerdict(int listener, byte[] greeting, byte[] hello, byte[] verdict) {
        if (MessageDigest.isEqual(verdict, proof(Purpose.ACCEPT, listener, greeting, hello))) {
            return Verdict.ACCEPTED;
        }
        boolean refused = MessageDigest.isEqual(verdict, proof(Purpose.REFUSE, listener, greeting, hello));
        return refused ? Verdict.DUPLICATE : Verdict.FORGED;
    }

    private byte[] proof(Purpose purpose, int listener, byte[] greeting, byte[] hello) {
        return hash(input(purpose, listener).put(greeting).put(hello, 0, HELLO - HASH));
    }

    private byte[] mark(int pe) {
        return hash(input(Purpose.MARK, pe));
    }

    /** Never the same twice in a job, and unpredictable without the secret. */
    private byte[] challenge() {
        return Arrays.copyOf(hash(input(Purpose.CHALLENGE, job.myPe()).putLong(challenges++)), CHALLENGE);
    }

    private static ByteBuffer input(Purpose purpose, int pe) {
        return ByteBuffer.allocate(1 + Integer.BYTES + GREETING + HELLO - HASH)
                .put(purpose.code)
                .putInt(pe);
    }

    /**
     * All inputs have one length, so the secret as a prefix is a sound key: no input extends another. The JDK's HMAC
     * was measured to add 20 to 25 ms to every job, for starting its cryptography extension.
     */
    private byte[] hash(ByteBuffer input) {
        MessageDigest sha = digest();
        sha.update(job.secret());
        sha.update(input.rewind());
        return sha.digest();
    }

    /** Loads the JDK's hash, which opens files. A PE does that before its descriptors can run out. */
    MessageDigest digest() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }
}
