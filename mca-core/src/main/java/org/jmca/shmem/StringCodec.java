package org.jmca.shmem;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;

/** {@link Codec#strings}. It avoids {@code String.getBytes}, which silently replaces what it cannot encode. */
final class StringCodec implements Codec<String> {
    @Override
    public byte[] encode(String value) {
        try {
            ByteBuffer encoded = UTF_8.newEncoder().encode(CharBuffer.wrap(value.toCharArray()));
            byte[] bytes = new byte[encoded.remaining()];
            encoded.get(bytes);
            return bytes;
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException(
                    "the string holds half a surrogate pair, which UTF-8 cannot express."
                            + " Codec.serializable(String.class) carries any string",
                    e);
        }
    }

    @Override
    public String decode(byte[] bytes) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException(
                    "these " + bytes.length + " bytes are not UTF-8. Did their sender use another codec?", e);
        }
    }

    @Override
    public String toString() {
        return "Codec.strings()";
    }
}
