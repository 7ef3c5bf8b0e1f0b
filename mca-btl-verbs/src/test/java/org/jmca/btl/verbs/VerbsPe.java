package org.jmca.btl.verbs;

import java.lang.foreign.MemorySegment;
import org.jmca.btl.verbs.device.DeviceInventory;
import org.jmca.fixtures.FakePe;

/** A fake PE with its host's stand-in library and its transport. */
final class VerbsPe {
    final FakePe fake;
    final FakeVerbs verbs;
    DeviceInventory inventory;
    VerbsTransport transport;

    VerbsPe(FakePe fake, FakeFabric fabric) {
        this.fake = fake;
        fake.mayWait = false;
        verbs = new FakeVerbs(fabric, 10 + fake.myPe());
    }

    MemorySegment expose(int id, long size) {
        transport.expose(fake.heap.add(id, size));
        return fake.heap.segment(id);
    }

    void withdraw(int id) {
        transport.withdraw(fake.heap.get(id));
        fake.heap.remove(id);
    }

    void close() {
        if (transport != null) {
            transport.close();
            transport = null;
        }
        if (inventory != null) {
            inventory.close();
        }
        fake.close();
    }
}
