package org.jmca.btl.verbs;

import java.io.File;
import java.util.Objects;
import org.jmca.btl.verbs.device.DeviceInventory;
import org.jmca.btl.verbs.device.Settings;
import org.jmca.component.AbstractComponent;
import org.jmca.component.Context;
import org.jmca.component.Declined;
import org.jmca.component.InitContext;
import org.jmca.component.Registrar;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.job.Card;
import org.jspecify.annotations.Nullable;

/** btl/verbs: messages, remote memory access and atomics over InfiniBand and RoCE. */
public final class VerbsComponent extends AbstractComponent<Transport> {
    private static final String KERNEL_DEVICES = "/sys/class/infiniband_verbs";

    private @Nullable Settings settings;
    private @Nullable DeviceInventory inventory;
    private @Nullable VerbsTransport transport;

    /** For {@link java.util.ServiceLoader}. */
    public VerbsComponent() {
        super(Transport.FRAMEWORK, "verbs", 50);
    }

    @Override
    public void register(Registrar registrar) {
        settings = Settings.declare(registrar);
    }

    @Override
    public void open(Context context) throws Declined {
        // Every job comes here, and most machines have no adapter: find that out before JNA is loaded.
        if (!kernelHasDevice()) {
            throw new Declined("this machine has no RDMA device (none in " + KERNEL_DEVICES + ")");
        }
        inventory = new DeviceInventory(Objects.requireNonNull(settings), context.log());
        inventory.open();
        inventory.publish(context.get(Card.class));
    }

    private static boolean kernelHasDevice() {
        for (String entry : Objects.requireNonNullElse(new File(KERNEL_DEVICES).list(), new String[0])) {
            if (entry.startsWith("uverbs")) {
                return true;
            }
        }
        return false;
    }

    @Override
    public Transport init(InitContext<Transport> context) throws Declined {
        transport = VerbsTransport.start(context, Objects.requireNonNull(inventory), Objects.requireNonNull(settings));
        return transport;
    }

    @Override
    public boolean endsWithProcess() {
        return true;
    }

    @Override
    public void fini() {
        Objects.requireNonNull(transport).close();
        // Core unmaps the heap next, so no adapter may hold on to it.
        close();
    }

    @Override
    public void close() {
        if (inventory != null) {
            inventory.close();
        }
    }
}
