package org.jmca.pmi.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * What the PEs share, and the handshake that rests on it. For one thread at a time.
 *
 * <pre>
 * greeting, to the caller:     | magic | coordinator's nonce |
 * hello, to the coordinator:   | caller's nonce | a sealed JOIN |
 * answer, to the caller:       | a sealed message | or | one byte, if the seal did not open |
 * </pre>
 *
 * Each direction of a connection has its own key, an HMAC of both nonces under the secret. So a sealed message proves
 * that its sender knows the secret, and is worthless on any other connection. The coordinator sends nothing that depends
 * on the secret until the caller has proved that it knows it.
 */
final class Secret {
    static final long MAGIC = 0x4a4d43412f706d31L; // "JMCA/pm1"
    static final int NONCE = 32;

    /** The answer to a hello that did not open. */
    static final byte WRONG_SECRET = 1;

    /** The same from a job that has all its PEs. The caller may belong to the next job at this address. */
    static final byte OTHER_JOB = 2;

    private static final String MAC = "HmacSHA256";

    private final SecureRandom random = new SecureRandom();
    private final Mac mac;

    Secret(String text) {
        try {
            mac = Mac.getInstance(MAC);
            mac.init(new SecretKeySpec(text.getBytes(UTF_8), MAC));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK has " + MAC, e);
        }
        // The JDK opens files to load a cipher, which it could not do once callers have taken all descriptors.
        toCaller(nonce(), nonce()).seal(new byte[1]);
    }

    static String generate() {
        byte[] bytes = new byte[NONCE];
        new SecureRandom().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    /** Blanks out what {@link #generate} may have made, in a text that is not ours. */
    static String hideGenerated(String text) {
        return text.replaceAll("[0-9a-f]{" + 2 * NONCE + "}", "(hidden)");
    }

    byte[] nonce() {
        byte[] nonce = new byte[NONCE];
        random.nextBytes(nonce);
        return nonce;
    }

    Seal toCoordinator(byte[] coordinatorNonce, byte[] callerNonce) {
        return seal((byte) 'u', coordinatorNonce, callerNonce);
    }

    Seal toCaller(byte[] coordinatorNonce, byte[] callerNonce) {
        return seal((byte) 'd', coordinatorNonce, callerNonce);
    }

    private Seal seal(byte direction, byte[] coordinatorNonce, byte[] callerNonce) {
        mac.update(direction);
        mac.update(coordinatorNonce);
        return new Seal(mac.doFinal(callerNonce));
    }
}
