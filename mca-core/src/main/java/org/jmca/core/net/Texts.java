package org.jmca.core.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jmca.spi.btl.Endpoint;

/** Short texts as payloads that every transport carries. */
public final class Texts {
    private Texts() {}

    /** The text, cut short if it is too long. */
    public static MemorySegment encode(String text) {
        MemorySegment bytes = MemorySegment.ofArray(text.getBytes(UTF_8));
        return bytes.asSlice(0, Math.min(bytes.byteSize(), Endpoint.MIN_PAYLOAD));
    }

    public static String decode(MemorySegment buffer, long offset, long length) {
        return new String(buffer.asSlice(offset, length).toArray(ValueLayout.JAVA_BYTE), UTF_8);
    }
}
