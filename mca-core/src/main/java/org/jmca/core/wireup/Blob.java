package org.jmca.core.wireup;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.jmca.component.SetupException;
import org.jmca.spi.pmi.Launcher;

/**
 * Numbers and texts, of any total size, kept in the launcher's short values. They are deflated, Base64-encoded and cut
 * into pieces, and the first piece starts with the number of pieces.
 */
final class Blob {
    private static final int PIECE = Launcher.MAX_VALUE - 12;
    private static final int BUFFER = 4096;

    private Blob() {}

    static final class Writer {
        private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

        Writer number(int value) {
            bytes.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(value).array());
            return this;
        }

        Writer bytes(byte[] value) {
            number(value.length);
            bytes.writeBytes(value);
            return this;
        }

        Writer text(String value) {
            return bytes(value.getBytes(UTF_8));
        }

        Writer texts(Collection<String> values) {
            number(values.size());
            for (String value : values) {
                text(value);
            }
            return this;
        }

        Writer table(Map<String, String> entries) {
            return texts(entries.keySet()).texts(entries.values());
        }

        void put(Launcher launcher, String key) {
            String[] pieces = pieces();
            for (int i = 0; i < pieces.length; i++) {
                launcher.put(key + "-" + i, pieces[i]);
            }
        }

        void putForFirstPe(Launcher launcher, String key) {
            String[] pieces = pieces();
            for (int i = 0; i < pieces.length; i++) {
                launcher.putForFirstPe(key + "-" + i, pieces[i]);
            }
        }

        private String[] pieces() {
            String all = Base64.getUrlEncoder().withoutPadding().encodeToString(deflate(bytes.toByteArray()));
            String[] pieces = new String[Math.ceilDiv(all.length(), PIECE)];
            for (int i = 0; i < pieces.length; i++) {
                pieces[i] = all.substring(i * PIECE, Math.min(all.length(), (i + 1) * PIECE));
            }
            pieces[0] = pieces.length + "_" + pieces[0];
            return pieces;
        }
    }

    static final class Reader {
        private final ByteBuffer bytes;

        Reader(Launcher launcher, int pe, String key) {
            String first = launcher.get(pe, key + "-0");
            try {
                int mark = first.indexOf('_');
                int pieces = Integer.parseInt(first.substring(0, Math.max(0, mark)));
                StringBuilder all = new StringBuilder(first.substring(mark + 1));
                for (int i = 1; i < pieces; i++) {
                    all.append(launcher.get(pe, key + "-" + i));
                }
                bytes = ByteBuffer.wrap(inflate(Base64.getUrlDecoder().decode(all.toString())));
            } catch (IllegalArgumentException | DataFormatException e) {
                throw new SetupException("what the launcher returned as PE " + pe + "'s start-up data is damaged ("
                        + e.getMessage() + "); do all PEs run the same version of JMCA?");
            }
        }

        int number() {
            return bytes.getInt();
        }

        byte[] bytes() {
            byte[] value = new byte[number()];
            bytes.get(value);
            return value;
        }

        String text() {
            return new String(bytes(), UTF_8);
        }

        List<String> texts() {
            List<String> values = new ArrayList<>();
            for (int left = number(); left > 0; left--) {
                values.add(text());
            }
            return values;
        }

        Map<String, String> table() {
            List<String> keys = texts();
            List<String> values = texts();
            Map<String, String> entries = new TreeMap<>();
            for (int i = 0; i < keys.size(); i++) {
                entries.put(keys.get(i), values.get(i));
            }
            return entries;
        }
    }

    private static byte[] deflate(byte[] plain) {
        try (Deflater deflater = new Deflater()) {
            deflater.setInput(plain);
            deflater.finish();
            ByteArrayOutputStream packed = new ByteArrayOutputStream();
            for (byte[] buffer = new byte[BUFFER]; !deflater.finished(); ) {
                packed.write(buffer, 0, deflater.deflate(buffer));
            }
            return packed.toByteArray();
        }
    }

    /** The format's checksum makes sure that a reader sees only what a writer wrote. */
    private static byte[] inflate(byte[] packed) throws DataFormatException {
        try (Inflater inflater = new Inflater()) {
            inflater.setInput(packed);
            ByteArrayOutputStream plain = new ByteArrayOutputStream();
            for (byte[] buffer = new byte[BUFFER]; !inflater.finished(); ) {
                int count = inflater.inflate(buffer);
                if (count == 0 && !inflater.finished()) {
                    throw new DataFormatException("it ends early");
                }
                plain.write(buffer, 0, count);
            }
            return plain.toByteArray();
        }
    }
}
