package org.jmca.btl.verbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.jmca.btl.verbs.ffi.Constants.IBV_SEND_SIGNALED;
import static org.jmca.btl.verbs.ffi.Constants.IBV_WC_SUCCESS;
import static org.jmca.btl.verbs.ffi.Constants.IBV_WR_SEND;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.jmca.btl.verbs.connect.Hello;
import org.jmca.btl.verbs.device.Adapter;
import org.jmca.btl.verbs.device.BufferPool;
import org.jmca.btl.verbs.device.DatagramPort;
import org.jmca.btl.verbs.device.DeviceInventory;
import org.jmca.btl.verbs.device.PortAddress;
import org.jmca.btl.verbs.device.QueuePair;
import org.jmca.btl.verbs.device.SendRequest;
import org.jmca.btl.verbs.device.Settings;
import org.jmca.component.Declined;
import org.jmca.fixtures.FakeJob;
import org.jmca.fixtures.FakePe;

/** Sends a PE's datagram queue pair what does not come from its job. It works on the real library too. */
public final class ForeignSender {
    private static final int SOFT_ROCE_MTU = 1024;

    private final Adapter adapter;
    private final SendRequest request;

    ForeignSender(DatagramPort port, PortAddress target) {
        adapter = port.adapter;
        QueuePair pair = QueuePair.datagram(adapter, port.port);
        pair.listen(0, DatagramPort.QUEUE_KEY);
        request = new SendRequest(adapter.device, pair.handle);
        request.datagram(port.resolve(target).handle(), target.datagramPair(), DatagramPort.QUEUE_KEY);
    }

    /** {@code ForeignSender ADDRESSES SOURCE DESTINATION}: calls the first port of a PE in the name of another. */
    public static void main(String[] args) throws Declined {
        FakePe pe = FakeJob.onOneHost(1).pe(0);
        DeviceInventory inventory = new DeviceInventory(pe.declare("btl_verbs", Settings::declare), pe);
        try {
            inventory.open();
            ForeignSender stranger = new ForeignSender(inventory.port(0), PortAddress.parse(args[0], 0));
            List<byte[]> datagrams = datagrams(Integer.parseInt(args[1]), Integer.parseInt(args[2]), SOFT_ROCE_MTU);
            datagrams.forEach(stranger::send);
            System.out.println("the stranger has sent " + datagrams.size() + " datagrams");
        } finally {
            inventory.close();
        }
    }

    /** Each kind of {@link Hello} with a wrong secret, and noise of lengths up to the MTU. */
    static List<byte[]> datagrams(int source, int destination, int mtu) {
        Random random = new Random(1);
        byte[] secret = new byte[32];
        random.nextBytes(secret);
        List<byte[]> datagrams = new ArrayList<>();
        for (int flags : List.of(Hello.ANSWER, Hello.CONNECTED, Hello.GOODBYE)) {
            datagrams.add(new Hello(flags, source, destination, 0, new QueuePair.ConnectInfo(99, 0, 1, false, 0, 0))
                    .encode(secret));
        }
        int hello = datagrams.getFirst().length;
        for (int length : List.of(1, hello - 1, hello, hello + 1, 200, mtu)) {
            datagrams.add(new byte[length]);
            random.nextBytes(datagrams.getLast());
        }
        return datagrams;
    }

    void send(byte[] datagram) {
        BufferPool buffer = adapter.buffers.bounces;
        MemorySegment.copy(datagram, 0, buffer.memory, JAVA_BYTE, 0, datagram.length);
        request.local(buffer.address(0), datagram.length, buffer.localKey);
        request.post(0, IBV_WR_SEND, IBV_SEND_SIGNALED);
        while (!adapter.completions.fetch()) {
            Thread.yield();
        }
        adapter.completions.advance();
        if (adapter.completions.status() != IBV_WC_SUCCESS) {
            throw new IllegalStateException(adapter.completions.describeStatus());
        }
    }
}
