package org.jmca.cli.os;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.io.ByteArrayOutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * Carries the system's byte strings in Java strings without loss, where the JDK would replace what the locale cannot
 * decode. In such a string each byte above 127 becomes a lone surrogate, which no decoded text contains.
 */
public final class RawText {
    private static final Charset LOCALE = Charset.forName(System.getProperty("sun.jnu.encoding"));
    private static final int ESCAPE = 0xDC00;

    private RawText() {}

    /** Whether the JDK can use it too, as a file's name for instance. */
    public static boolean fitsLocale(String text) {
        return LOCALE.newEncoder().canEncode(text);
    }

    /** Decodes strings that each end in a zero byte. */
    static List<String> decodeAll(byte[] bytes) {
        List<String> strings = new ArrayList<>();
        for (int start = 0, end = 0; end < bytes.length; end++) {
            if (bytes[end] == 0) {
                strings.add(decode(Arrays.copyOfRange(bytes, start, end)));
                start = end + 1;
            }
        }
        return strings;
    }

    static String decode(byte[] bytes) {
        String text = new String(bytes, LOCALE);
        if (Arrays.equals(text.getBytes(LOCALE), bytes)) {
            return text;
        }
        char[] escaped = new char[bytes.length];
        for (int i = 0; i < bytes.length; i++) {
            escaped[i] = (char) (bytes[i] < 0 ? ESCAPE | (bytes[i] & 0xff) : bytes[i]);
        }
        return new String(escaped);
    }

    /** Returns the address of a C string. */
    static long allocate(Arena arena, String text) {
        byte[] bytes = encode(text);
        return arena.allocateFrom(JAVA_BYTE, Arrays.copyOf(bytes, bytes.length + 1))
                .address();
    }

    /** Returns the address of an array like {@code argv}. */
    static long allocate(Arena arena, List<String> strings) {
        MemorySegment pointers = arena.allocate(ADDRESS, strings.size() + 1L);
        for (int i = 0; i < strings.size(); i++) {
            pointers.setAtIndex(ADDRESS, i, MemorySegment.ofAddress(allocate(arena, strings.get(i))));
        }
        return pointers.address();
    }

    /** Returns the address of an array like {@code environ}. */
    static long allocate(Arena arena, Map<String, String> variables) {
        List<String> pairs = new ArrayList<>();
        for (Map.Entry<String, String> variable : variables.entrySet()) {
            pairs.add(variable.getKey() + "=" + variable.getValue());
        }
        return allocate(arena, pairs);
    }

    /** Escaped and decoded parts may have been joined, as in a class path. */
    static byte[] encode(String text) {
        var bytes = new ByteArrayOutputStream();
        int start = 0;
        for (int i = 0; i < text.length(); i++) {
            boolean paired = i > 0 && Character.isHighSurrogate(text.charAt(i - 1));
            if ((text.charAt(i) & 0xff00) == ESCAPE && !paired) {
                bytes.writeBytes(text.substring(start, i).getBytes(LOCALE));
                bytes.write(text.charAt(i));
                start = i + 1;
            }
        }
        bytes.writeBytes(text.substring(start).getBytes(LOCALE));
        return bytes.toByteArray();
    }
}
