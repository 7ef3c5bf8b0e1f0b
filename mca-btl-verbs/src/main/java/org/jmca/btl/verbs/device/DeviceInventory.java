package org.jmca.btl.verbs.device;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.jmca.btl.verbs.ffi.Constants.EMFILE;
import static org.jmca.btl.verbs.ffi.Constants.ENFILE;

import com.sun.jna.Native;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jmca.btl.verbs.ffi.Ibverbs;
import org.jmca.btl.verbs.ffi.VerbsException;
import org.jmca.component.Declined;
import org.jmca.component.Log;
import org.jmca.spi.btl.Network;
import org.jmca.spi.job.Card;
import org.jmca.spi.sbgp.RdmaPort;

/**
 * This host's devices and ports. All that can fail for want of resources is made here, before the ports are published,
 * while the job can still do without them.
 */
public final class DeviceInventory {
    /** The trait of a PE that has this transport. */
    public static final String TRAIT = "btl.verbs";

    private final Settings settings;
    private final Log log;
    private final List<Device> devices = new ArrayList<>();
    private final List<RdmaPort> described = new ArrayList<>();
    /** The usable ports, by their positions in {@link #described}. */
    private final Map<Integer, DatagramPort> usable = new HashMap<>();

    private final List<String> findings = new ArrayList<>();

    public DeviceInventory(Settings settings, Log log) {
        this.settings = settings;
        this.log = log;
    }

    /** Loads libibverbs and opens the devices. The caller closes them, also if this throws. */
    public void open() throws Declined {
        try {
            open(Ibverbs.load());
        } catch (LinkageError | IllegalCallerException e) {
            String cause = String.valueOf(e.getCause() == null ? e.getMessage() : e.getCause());
            throw new Declined("cannot use libibverbs.so.1 through JNA ("
                    + String.join(" ", cause.lines().limit(2).toList())
                    + "). Install rdma-core 32 or later (libibverbs1 and ibverbs-providers); where the temporary folder"
                    + " is mounted noexec, set the system property jna.tmpdir");
        }
    }

    public void open(Ibverbs verbs) throws Declined {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment count = arena.allocate(JAVA_INT);
            long list = Ibverbs.withClearedErrno(() -> verbs.ibv_get_device_list(count.address()));
            int errno = Native.getLastError();
            if (list == 0 && (errno == EMFILE || errno == ENFILE)) {
                findings.add("cannot list the devices: " + VerbsException.describe(errno));
            }
            if (list != 0) {
                MemorySegment found =
                        MemorySegment.ofAddress(list).reinterpret(JAVA_LONG.scale(0, count.get(JAVA_INT, 0)));
                try {
                    for (long device : found.toArray(JAVA_LONG)) {
                        add(verbs, device);
                    }
                } finally {
                    verbs.ibv_free_device_list(list);
                }
            }
        }
        if (usable.isEmpty()) {
            throw new Declined(
                    findings.isEmpty()
                            ? "libibverbs finds no device: install ibverbs-providers, and let this process use /dev/infiniband"
                            : "no RDMA port is usable: " + String.join("; ", findings));
        }
        findings.forEach(finding -> log.log(Log.INFO, finding));
    }

    private void add(Ibverbs verbs, long handle) {
        List<Port> ports = new ArrayList<>();
        Map<Integer, DatagramPort> ready = new HashMap<>();
        try {
            Device device = new Device(verbs, handle);
            devices.add(device);
            for (int number = 1; number <= device.limits.ports(); number++) {
                ports.add(new Port(device, number, settings));
            }
            ready = prepare(device, ports);
            ports.forEach(port -> findings.add(port.status()));
        } catch (VerbsException e) {
            findings.add(e.getMessage());
            if (e.isLimit()) {
                log.warn(e.getMessage());
            }
        }
        for (Port port : ports) {
            if (ready.containsKey(port.number)) {
                usable.put(described.size(), ready.get(port.number));
            }
            described.add(port.describe(ready.containsKey(port.number)));
        }
        closeAllBut(usable.values().stream().map(port -> port.adapter).toList());
    }

    /** Returns the usable ports by number. */
    private Map<Integer, DatagramPort> prepare(Device device, List<Port> ports) {
        Map<Integer, DatagramPort> ready = new HashMap<>();
        if (ports.stream().anyMatch(Port::usable)) {
            Adapter adapter = new Adapter(device, settings);
            ports.stream()
                    .filter(Port::usable)
                    .forEach(port -> ready.put(port.number, new DatagramPort(adapter, port)));
        }
        return ready;
    }

    public void publish(Card card) {
        List<PortAddress> addresses = new ArrayList<>();
        for (int position = 0; position < described.size(); position++) {
            DatagramPort port = usable.get(position);
            addresses.add(port == null ? PortAddress.NONE : port.address());
        }
        RdmaPort.publish(card, described);
        card.setTrait(TRAIT, "true");
        card.setTrait(Network.INTRODUCTIONS, "true");
        card.setDetail(PortAddress.DETAIL, PortAddress.format(addresses));
        if (devices.stream().anyMatch(device -> device.limits.hasAtomics())) {
            card.setTrait(Network.DEVICE_ATOMICS, "true");
        }
    }

    /** The port at a position of the published list. */
    public DatagramPort port(int position) {
        DatagramPort port = usable.get(position);
        if (port == null) {
            throw new VerbsException(
                    "a subgrouper has chosen RDMA port " + position + " of this PE, which is not active");
        }
        return port;
    }

    public void closeAllBut(List<Adapter> wanted) {
        for (Device device : List.copyOf(devices)) {
            if (wanted.stream().noneMatch(adapter -> adapter.device.equals(device))) {
                devices.remove(device);
                device.close();
            }
        }
    }

    /** Destroys the queue pairs, then deregisters all memory. It is safe to repeat. */
    public void close() {
        closeAllBut(List.of());
    }
}
