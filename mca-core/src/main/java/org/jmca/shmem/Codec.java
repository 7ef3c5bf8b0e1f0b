package org.jmca.shmem;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.function.Function;

/**
 * Turns objects into bytes and back, so that they can travel between PEs. It runs on the thread that sends or receives.
 * Neither method is given null, and neither may return it.
 *
 * @param <T> the type of the objects
 */
public interface Codec<T> {
    /** The bytes of a value, in an array that the codec does not change afterwards. */
    byte[] encode(T value);

    /** The value that {@link #encode} made these bytes from. The array is the codec's to keep. */
    T decode(byte[] bytes);

    /** A codec made of two functions. */
    static <T> Codec<T> of(Function<T, byte[]> encode, Function<byte[], T> decode) {
        requireNonNull(encode, "encode");
        requireNonNull(decode, "decode");
        return new Codec<>() {
            @Override
            public byte[] encode(T value) {
                return encode.apply(value);
            }

            @Override
            public T decode(byte[] bytes) {
                return decode.apply(bytes);
            }

            @Override
            public String toString() {
                return "Codec.of(...)";
            }
        };
    }

    /**
     * Strings in UTF-8. Nothing is replaced: half a surrogate pair, or bytes that are not UTF-8, cause an
     * {@link IllegalArgumentException}.
     */
    static Codec<String> strings() {
        return new StringCodec();
    }

    /**
     * Java serialization, subject to the JDK's serial filters such as {@code jdk.serialFilter}. Classes are found through
     * the loader of {@code type}. Those that it lacks, such as the elements of an {@code ArrayList}, are found through the
     * context class loader of the thread that calls this method. What cannot be written or read causes an
     * {@link IllegalArgumentException}.
     */
    static <T extends Serializable> Codec<T> serializable(Class<T> type) {
        return new SerializationCodec<>(requireNonNull(type, "type"));
    }
}
