package org.jmca.pmi.tcp;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** What a PE and the coordinator tell each other. Each kind says which fields it uses. */
record Message(Kind kind, int pe, int number, boolean flag, List<String> texts) {
    /** As the PE of a failure: it is the job's as a whole. */
    static final int NO_PE = -1;

    private static final int LONGEST_TEXT = 16_000;

    enum Kind {
        /** From a PE: it is {@code pe} of {@code number}. The flag says that it came by loopback. */
        JOIN,
        /** To a PE: it is in, and the others are awaited. */
        WELCOME,
        /** To a PE: an earlier job still has the address, as the text says. The flag says that its number is in use. */
        BUSY,
        /** To all: everyone has come. The flag says that all came by loopback. */
        STARTED,
        /** From a PE in a fence: keys and values in turn. The first {@code number} texts are for all, the rest for PE 0. */
        FENCE,
        /** To all, to end a fence: keys and values in turn. */
        RELEASE,
        /** From a PE: it has waited as long as the text says. */
        TIMED_OUT,
        /** Both ways: {@code pe} has failed, and the text says how. */
        FAILED,
        /** Both ways: the sender leaves in good order. */
        BYE
    }

    static Message of(Kind kind) {
        return new Message(kind, NO_PE, 0, false, List.of());
    }

    static Message of(Kind kind, boolean flag, String text) {
        return new Message(kind, NO_PE, 0, flag, List.of(text));
    }

    static Message failed(int pe, String how) {
        return new Message(Kind.FAILED, pe, 0, false, List.of(how.substring(0, Math.min(how.length(), LONGEST_TEXT))));
    }

    String text() {
        return texts.getFirst();
    }

    byte[] encode() {
        var bytes = new ByteArrayOutputStream();
        try (var out = new DataOutputStream(bytes)) {
            out.writeByte(kind.ordinal());
            out.writeInt(pe);
            out.writeInt(number);
            out.writeBoolean(flag);
            for (String text : texts) {
                out.writeUTF(text);
            }
        } catch (IOException textTooLong) {
            throw new UncheckedIOException(textTooLong);
        }
        return bytes.toByteArray();
    }

    /** Reads what a peer that knows the secret, and has the same protocol, has encoded. */
    static Message decode(byte[] bytes) throws IOException {
        var in = new DataInputStream(new ByteArrayInputStream(bytes));
        Message message = new Message(
                Kind.values()[in.readByte()], in.readInt(), in.readInt(), in.readBoolean(), new ArrayList<>());
        while (in.available() > 0) {
            message.texts.add(in.readUTF());
        }
        return message;
    }
}
