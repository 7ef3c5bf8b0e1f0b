package org.jmca.core.team;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;

/**
 * What one member brings to a collective on objects: blocks of bytes, end to end, or else the reason why it has none.
 *
 * @param bytes the blocks, or the reason in UTF-8
 * @param counts the length of each block
 * @param failed whether the bytes are a reason
 */
@SuppressWarnings("ArrayRecordComponent") // It is passed on, and never compared.
public record Encoded(byte[] bytes, long[] counts, boolean failed) {
    /** What a member brings that only receives. */
    public static final Encoded NOTHING = new Encoded(new byte[0], new long[0], false);

    public static Encoded of(byte[] block) {
        return new Encoded(block, new long[] {block.length}, false);
    }

    public static Encoded of(List<byte[]> blocks) {
        long[] counts = blocks.stream().mapToLong(block -> block.length).toArray();
        long total = UnevenCollectives.sum(counts);
        if (total > UnevenCollectives.LONGEST_ARRAY) {
            throw new IllegalArgumentException("the values take " + total
                    + " bytes together, which no Java array holds; send them in several calls");
        }
        byte[] all = new byte[(int) total];
        int end = 0;
        for (byte[] block : blocks) {
            System.arraycopy(block, 0, all, end, block.length);
            end += block.length;
        }
        return new Encoded(all, counts, false);
    }

    public static Encoded failure(String reason) {
        return new Encoded(reason.getBytes(UTF_8), new long[0], true);
    }
}
