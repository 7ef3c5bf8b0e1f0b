package org.jmca.cli.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.jmca.core.pmi.WireMessage;
import org.jspecify.annotations.Nullable;

/** The launcher's end of one link from a PE. It never blocks. */
final class PeConnection {
    private final SocketChannel channel;
    private final StringBuilder received = new StringBuilder();

    /** The PE that joined or watches through it. */
    @Nullable
    PeProcess pe;

    PeConnection(SocketChannel channel) {
        this.channel = channel;
    }

    /** Takes in what has arrived, and returns whether the link is still good. */
    boolean read(ByteBuffer buffer) {
        try {
            int count = channel.read(buffer.clear());
            received.append(ISO_8859_1.decode(buffer.flip()));
            return count >= 0 && received.length() <= WireMessage.MAX_LINE;
        } catch (IOException reset) {
            return false;
        }
    }

    @Nullable
    WireMessage next() {
        int end = received.indexOf("\n");
        if (end < 0) {
            return null;
        }
        WireMessage message = new WireMessage(received.substring(0, end));
        received.delete(0, end + 1);
        return message;
    }

    /** Lines are short and a PE has one request at a time, so the socket always has room. */
    void send(String line) {
        try {
            channel.write(ByteBuffer.wrap((line + "\n").getBytes(ISO_8859_1)));
        } catch (IOException peGone) {
            // The next read shows it.
        }
    }

    void refuse(String reply, String why) {
        send("cmd=" + reply + " rc=-1 " + WireMessage.textField(why));
    }
}
