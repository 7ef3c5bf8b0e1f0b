package org.jmca.pmi.tcp;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** AES-GCM for one direction of one connection. Messages are counted, so none can be dropped, repeated or moved. */
final class Seal {
    private static final int TAG_BYTES = 16;
    private static final int IV_BYTES = 12;

    private final SecretKeySpec key;
    private final Cipher cipher;
    private long count;

    Seal(byte[] key) {
        this.key = new SecretKeySpec(key, "AES");
        try {
            this.cipher = Cipher.getInstance("AES/GCM/NoPadding");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK has AES-GCM", e);
        }
    }

    byte[] seal(byte[] plain) {
        try {
            return next(Cipher.ENCRYPT_MODE, plain);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("AES-GCM refused a message", e);
        }
    }

    /** Throws unless it is the next message that the other end has sealed with the same key. */
    byte[] open(byte[] sealed) throws IOException {
        try {
            if (sealed.length < TAG_BYTES) {
                throw new AEADBadTagException();
            }
            return next(Cipher.DECRYPT_MODE, sealed);
        } catch (GeneralSecurityException e) {
            throw new IOException("a message was not sealed with this job's secret", e);
        }
    }

    private byte[] next(int mode, byte[] input) throws GeneralSecurityException {
        byte[] iv = ByteBuffer.allocate(IV_BYTES).putLong(count++).array();
        cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, iv));
        return cipher.doFinal(input);
    }
}
