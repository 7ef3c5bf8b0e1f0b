package org.jmca.core.net;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jmca.spi.btl.Channel;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.btl.Network;
import org.jmca.spi.pmi.Launcher;
import org.jspecify.annotations.Nullable;

/** Shows each warning once per job, by passing it to PE 0: on the card at first, and later in a message. */
public final class Warnings {
    private final Launcher launcher;
    private final Set<String> seen = new HashSet<>();
    private final List<String> held = new ArrayList<>();
    private @Nullable Channel toFirstPe;
    private boolean alone;

    public Warnings(Launcher launcher) {
        this.launcher = launcher;
    }

    public void warn(String text) {
        synchronized (this) {
            if (!seen.add(text)) {
                return;
            }
            held.add(text);
        }
        release();
    }

    /** Takes the warnings so far, for the card. */
    public synchronized List<String> take() {
        List<String> taken = List.copyOf(held);
        held.clear();
        return taken;
    }

    /** On PE 0: shows the warnings on all the cards. */
    public void showAll(Collection<String> texts) {
        synchronized (this) {
            seen.addAll(texts);
        }
        texts.forEach(this::show);
    }

    /** From now on warnings travel over the network. */
    public void connect(Network network) {
        Channel channel = network.channel(
                "core.warnings", (_, _, _, _, _, _, buffer, at, length) -> warn(Texts.decode(buffer, at, length)));
        synchronized (this) {
            toFirstPe = channel;
        }
        release();
    }

    /** From now on this PE shows its own. */
    public void disconnect() {
        synchronized (this) {
            alone = true;
        }
        release();
    }

    private void release() {
        Channel channel;
        List<String> texts;
        synchronized (this) {
            if (toFirstPe == null && !alone) {
                return;
            }
            channel = alone || launcher.myPe() == 0 ? null : toFirstPe;
            texts = take();
        }
        for (String text : texts) {
            MemorySegment bytes = Texts.encode(text);
            if (channel != null && bytes.byteSize() < Endpoint.MIN_PAYLOAD) {
                channel.post(0, 0, 0, 0, 0, 0, bytes, 0, (int) bytes.byteSize());
            } else {
                show(text);
            }
        }
    }

    private void show(String text) {
        launcher.report("mca: warning: " + text);
    }
}
