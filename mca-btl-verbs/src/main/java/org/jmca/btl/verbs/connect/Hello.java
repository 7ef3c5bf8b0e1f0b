package org.jmca.btl.verbs.connect;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jmca.btl.verbs.device.QueuePair;

/**
 * The datagram in which one end of a connection describes itself. It ends with an HMAC under the job's secret.
 * A replayed one does no harm, since an end never changes its queue pair.
 *
 * @param rail which of the two PEs' port pairs it is for
 */
public record Hello(int flags, int source, int destination, int rail, QueuePair.ConnectInfo sender) {
    /** The sender's queue pair is ready to receive, so the other end may post. */
    public static final int CONNECTED = 1;
    /** The sender has not seen {@link #CONNECTED} yet, and wants a reply. */
    public static final int ANSWER = 2;
    /** The sender is closing, and will acknowledge nothing more. */
    public static final int GOODBYE = 4;

    private static final int BODY = 41;
    private static final int SIZE = BODY + 32;

    public boolean has(int flag) {
        return (flags & flag) != 0;
    }

    Hello with(int more) {
        return new Hello(flags | more, source, destination, rail, sender);
    }

    public byte[] encode(byte[] secret) {
        ByteBuffer bytes = ByteBuffer.allocate(SIZE)
                .putInt(flags)
                .putInt(source)
                .putInt(destination)
                .putInt(rail)
                .putInt(sender.number())
                .putInt(sender.firstPacket())
                .putInt(sender.responderDepth())
                .put((byte) (sender.atomics() ? 1 : 0))
                .putInt(sender.targetKey())
                .putLong(sender.targetAddress());
        return bytes.put(hmac(bytes.array(), secret)).array();
    }

    /** Returns nothing for a datagram that is damaged or comes from outside the job. */
    public static Optional<Hello> decode(byte[] datagram, byte[] secret) {
        if (datagram.length != SIZE
                || !MessageDigest.isEqual(hmac(datagram, secret), Arrays.copyOfRange(datagram, BODY, SIZE))) {
            return Optional.empty();
        }
        ByteBuffer bytes = ByteBuffer.wrap(datagram);
        return Optional.of(new Hello(
                bytes.getInt(),
                bytes.getInt(),
                bytes.getInt(),
                bytes.getInt(),
                new QueuePair.ConnectInfo(
                        bytes.getInt(),
                        bytes.getInt(),
                        bytes.getInt(),
                        bytes.get() != 0,
                        bytes.getInt(),
                        bytes.getLong())));
    }

    private static byte[] hmac(byte[] datagram, byte[] secret) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(secret, mac.getAlgorithm()));
            mac.update(datagram, 0, BODY);
            return mac.doFinal();
        } catch (GeneralSecurityException everyJdkHasIt) {
            throw new IllegalStateException(everyJdkHasIt);
        }
    }
}
