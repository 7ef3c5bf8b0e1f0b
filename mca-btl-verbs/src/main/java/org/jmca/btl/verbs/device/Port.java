package org.jmca.btl.verbs.device;

import static org.jmca.btl.verbs.ffi.Abi.*;
import static org.jmca.btl.verbs.ffi.Constants.*;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jmca.btl.verbs.ffi.VerbsException;
import org.jmca.spi.sbgp.RdmaPort;
import org.jspecify.annotations.Nullable;

/** What one port of a device was found to be, and how to address others from it. */
public final class Port {
    /** The one connection method: a handshake over unreliable datagrams. */
    public static final RdmaPort.Method METHOD = new RdmaPort.Method("ud", 50);

    private static final int FULL_MEMBER = 0x8000;
    private static final int HOP_LIMIT = 64;
    /** An address vector has one byte for the index of its source GID. */
    private static final int USABLE_GIDS = 256;

    private final Device device;
    public final int number;
    private final Settings settings;
    private final boolean up;
    private final boolean ethernet;
    private final boolean global;
    private final int mtu;
    private final int lid;
    public final long maxMessage;
    private final int speed;
    private final List<Integer> partitionTable;
    private final @Nullable GidEntry gid;

    Port(Device device, int number, Settings settings) {
        this.device = device;
        this.number = number;
        this.settings = settings;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment port = PORT_ATTR.allocate(arena);
            device.check("query port " + number, device.verbs.ibv_query_port(device.context, number, port.address()));
            up = PORT_ATTR_STATE.get(port) == IBV_PORT_ACTIVE;
            ethernet = PORT_ATTR_LINK_LAYER.get(port) == IBV_LINK_LAYER_ETHERNET;
            global = ethernet || (PORT_ATTR_FLAGS.get(port) & IBV_QPF_GRH_REQUIRED) != 0;
            mtu = 256 << Math.max(0, PORT_ATTR_ACTIVE_MTU.getInt(port) - IBV_MTU_256);
            lid = PORT_ATTR_LID.getInt(port);
            maxMessage = PORT_ATTR_MAX_MSG_SZ.get(port);
            speed = lanes(PORT_ATTR_ACTIVE_WIDTH.getInt(port)) * laneSpeed(PORT_ATTR_ACTIVE_SPEED.getInt(port));
            partitionTable = partitions(up ? PORT_ATTR_PKEY_TBL_LEN.getInt(port) : 0, arena);
            List<GidEntry> gids = gids(up ? Math.min(PORT_ATTR_GID_TBL_LEN.getInt(port), USABLE_GIDS) : 0, arena);
            gid = GidEntry.choose(gids, settings).orElse(null);
        }
    }

    private static int lanes(int width) {
        return switch (width) {
            case 1 -> 1;
            case 2 -> 4;
            case 4 -> 8;
            case 8 -> 12;
            case 16 -> 2;
            default -> 0;
        };
    }

    /** In Mbit/s, from SDR to NDR, as the kernel's rate file counts them. Ethernet ports use the same codes. */
    private static int laneSpeed(int code) {
        return switch (code) {
            case 1 -> 2_500;
            case 2 -> 5_000;
            case 4, 8 -> 10_000;
            case 16 -> 14_000;
            case 32 -> 25_000;
            case 64 -> 50_000;
            case 128 -> 100_000;
            default -> 0;
        };
    }

    private List<Integer> partitions(int length, Arena arena) {
        ValueLayout.OfChar layout = ValueLayout.JAVA_CHAR.withOrder(ByteOrder.BIG_ENDIAN);
        MemorySegment key = arena.allocate(layout);
        List<Integer> table = new ArrayList<>();
        for (int index = 0; index < length; index++) {
            boolean read = device.verbs.ibv_query_pkey(device.context, number, index, key.address()) == 0;
            table.add(read ? (int) key.get(layout, 0) : 0);
        }
        return table;
    }

    private List<GidEntry> gids(int length, Arena arena) {
        MemorySegment entry = GID_ENTRY.allocate(arena);
        List<GidEntry> table = new ArrayList<>();
        for (int index = 0; index < length; index++) {
            if (device.verbs._ibv_query_gid_ex(device.context, number, index, entry.address(), 0, GID_ENTRY.size())
                    == 0) {
                table.add(gidEntry(index, entry));
            }
        }
        return table;
    }

    private GidEntry gidEntry(int index, MemorySegment entry) {
        Gid found = new Gid(GID_ENTRY_PREFIX.getBigEndian(entry), GID_ENTRY_INTERFACE_ID.getBigEndian(entry));
        if (!ethernet) {
            String prefix = HexFormat.of().toHexDigits(found.prefix());
            return new GidEntry(index, found, RdmaPort.Link.INFINIBAND, "", prefix);
        }
        var link = GID_ENTRY_TYPE.get(entry) == IBV_GID_TYPE_ROCE_V2 ? RdmaPort.Link.ROCE_V2 : RdmaPort.Link.ROCE_V1;
        try {
            NetworkInterface owner = NetworkInterface.getByIndex(GID_ENTRY_NDEV_IFINDEX.getInt(entry));
            String name = owner == null ? "" : owner.getName();
            return new GidEntry(index, found, link, name, found.subnet(prefixLength(found, owner)));
        } catch (SocketException e) {
            throw new VerbsException("cannot find the network interface of " + this + ": " + e.getMessage());
        }
    }

    private static int prefixLength(Gid gid, @Nullable NetworkInterface owner) {
        for (InterfaceAddress address : owner == null ? List.<InterfaceAddress>of() : owner.getInterfaceAddresses()) {
            if (address.getAddress().equals(gid.ip())) {
                return address.getNetworkPrefixLength();
            }
        }
        // A port's default GID is in the table even where its interface has no such address.
        return gid.ip().getAddress().length == 4 ? 32 : 64;
    }

    boolean usable() {
        return gid != null;
    }

    /** For users: the address that it has, or why it has none. */
    public String status() {
        if (gid != null) {
            String address = ethernet ? gid.gid().ip().getHostAddress() : "LID " + lid;
            return this + " is " + address + " (GID " + gid.index() + ", " + gid.link() + ", MTU " + mtu + ", "
                    + speed / 1000.0 + " Gbit/s)";
        }
        if (!up) {
            return this + " is not active";
        }
        if (settings.gidIndex() != Settings.ANY_GID) {
            return this + " has no GID at btl_verbs_gid_index " + settings.gidIndex();
        }
        boolean restricted = !settings.gidInterfaces().isEmpty();
        return this + " has no IP address" + (restricted ? " on btl_verbs_gid_interfaces" : "");
    }

    public RdmaPort describe(boolean active) {
        RdmaPort.Link kind = ethernet ? RdmaPort.Link.ROCE_V2 : RdmaPort.Link.INFINIBAND;
        return new RdmaPort(
                device.name,
                number,
                gid == null ? kind : gid.link(),
                active,
                mtu,
                gid == null ? "" : gid.subnet(),
                validKeys(),
                List.of(METHOD),
                speed);
    }

    private List<Integer> validKeys() {
        return partitionTable.stream().filter(key -> (key & ~FULL_MEMBER) != 0).toList();
    }

    public PortAddress address(int datagramPair) {
        return gid == null ? PortAddress.NONE : new PortAddress(lid, gid.gid(), datagramPair);
    }

    /** The table's index for a partition, as a full member if possible. The key 0 stands for the first partition. */
    int partitionIndex(int key) {
        if (key == 0) {
            return validKeys().isEmpty()
                    ? 0
                    : partitionTable.indexOf(validKeys().getFirst());
        }
        int full = partitionTable.indexOf(key | FULL_MEMBER);
        int index = full >= 0 ? full : partitionTable.indexOf(key);
        if (index < 0) {
            throw new VerbsException(this + " is not in partition 0x" + Integer.toHexString(key));
        }
        return index;
    }

    /** Fills in the {@code ibv_ah_attr} that leads from this port to that one. */
    void route(PortAddress to, MemorySegment vector) {
        AH_ATTR_PORT_NUM.set(vector, number);
        AH_ATTR_SL.set(vector, settings.serviceLevel());
        AH_ATTR_DLID.set(vector, ethernet ? 0 : to.lid());
        if (global && gid != null) {
            AH_ATTR_IS_GLOBAL.set(vector, 1);
            AH_ATTR_PREFIX.setBigEndian(vector, to.gid().prefix());
            AH_ATTR_INTERFACE_ID.setBigEndian(vector, to.gid().interfaceId());
            AH_ATTR_SGID_INDEX.set(vector, gid.index());
            AH_ATTR_HOP_LIMIT.set(vector, HOP_LIMIT);
            AH_ATTR_TRAFFIC_CLASS.set(vector, settings.trafficClass());
        }
    }

    /** On RoCE the kernel resolves a peer's MAC address inside create_ah and modify_qp, and gives up after a second. */
    public boolean mayResolveLater(VerbsException failure) {
        return ethernet && failure.mayBeUnresolved();
    }

    @Override
    public String toString() {
        return device.name + ":" + number;
    }
}
