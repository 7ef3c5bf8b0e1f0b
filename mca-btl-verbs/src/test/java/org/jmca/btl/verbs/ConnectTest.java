package org.jmca.btl.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jmca.btl.verbs.ffi.Abi.*;
import static org.jmca.btl.verbs.ffi.Constants.*;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jmca.btl.verbs.device.Port;
import org.jmca.btl.verbs.device.PortAddress;
import org.jmca.component.Declined;
import org.jmca.spi.btl.Endpoint;
import org.jmca.spi.sbgp.PortPair;
import org.jmca.spi.sbgp.RdmaPort;
import org.testng.annotations.Test;

@Test(timeOut = 60_000)
public class ConnectTest {
    public void publishesAlikeHostsAlike() throws Declined {
        try (VerbsJob job = new VerbsJob(2).start(Map.of())) {
            assertThat(RdmaPort.of(job.fake, 1))
                    .containsExactly(new RdmaPort(
                            "fake0",
                            1,
                            RdmaPort.Link.INFINIBAND,
                            true,
                            4096,
                            RdmaPort.DEFAULT_PREFIX,
                            List.of(0xffff, 0x0005, 0x8005),
                            List.of(Port.METHOD),
                            200_000))
                    .isEqualTo(RdmaPort.of(job.fake, 0));
        }
    }

    public void declinesWithoutAnActivePort() {
        try (VerbsJob job = new VerbsJob(1)) {
            PORT_ATTR_STATE.set(job.pe(0).verbs.port, IBV_PORT_ACTIVE - 1);
            assertThatThrownBy(() -> job.start(Map.of()))
                    .isInstanceOf(Declined.class)
                    .hasMessage("no RDMA port is usable: fake0:1 is not active");
        }
    }

    public void addressesInfiniBandByLid() throws Declined {
        try (VerbsJob job = new VerbsJob(2)) {
            job.pairs = (_, _) -> List.of(new PortPair(0, 0, "ud", 2048, 5));
            DEVICE_ATTR_MAX_QP_RD_ATOM.set(job.pe(1).verbs.device, 4);
            job.start(Map.of("service_level", 3, "ack_timeout", 17, "retry_count", 2))
                    .connect(0, 1);

            FakeVerbs verbs = job.pe(0).verbs;
            MemorySegment pair = verbs.pairs.getLast().attributes;
            for (MemorySegment vector : List.of(QP_ATTR_AH.slice(pair), verbs.addressHandles.getFirst())) {
                assertThat(AH_ATTR_DLID.get(vector)).isEqualTo(11);
                assertThat(AH_ATTR_IS_GLOBAL.get(vector)).isZero();
                assertThat(AH_ATTR_SL.get(vector)).isEqualTo(3);
                assertThat(AH_ATTR_PORT_NUM.get(vector)).isEqualTo(1);
            }
            assertThat(verbs.pairs).as("full members").allMatch(each -> QP_ATTR_PKEY_INDEX.get(each.attributes) == 3);
            assertThat(QP_ATTR_PATH_MTU.get(pair)).isEqualTo(4);
            assertThat(QP_ATTR_MAX_RD_ATOMIC.get(pair)).isEqualTo(4);
            assertThat(QP_ATTR_TIMEOUT.get(pair)).isEqualTo(17);
            assertThat(QP_ATTR_RETRY_CNT.get(pair)).isEqualTo(2);
        }
    }

    public void addsTheGidWhereThePortRequiresIt() throws Declined {
        try (VerbsJob job = new VerbsJob(2)) {
            PORT_ATTR_FLAGS.set(job.pe(0).verbs.port, IBV_QPF_GRH_REQUIRED);
            job.start(Map.of("gid_index", 1, "traffic_class", 106)).connect(0, 1);

            MemorySegment vector = job.pe(0).verbs.addressHandles.getFirst();
            assertThat(AH_ATTR_DLID.get(vector)).isEqualTo(11);
            assertThat(AH_ATTR_IS_GLOBAL.get(vector)).isEqualTo(1);
            assertThat(AH_ATTR_PREFIX.getBigEndian(vector)).isEqualTo(FakeVerbs.PREFIX);
            assertThat(AH_ATTR_INTERFACE_ID.getBigEndian(vector)).isEqualTo(11_001);
            assertThat(AH_ATTR_SGID_INDEX.get(vector)).isEqualTo(1);
            assertThat(AH_ATTR_TRAFFIC_CLASS.get(vector)).isEqualTo(106);
        }
    }

    public void connectsWhicheverOfTheFirstDatagramsAreLost() throws Declined {
        for (int pattern = 0; pattern < 16; pattern++) {
            try (VerbsJob job = new VerbsJob(2).start(Map.of())) {
                AtomicInteger losses = new AtomicInteger(pattern >> 1);
                job.fabric.losesDatagram = () -> (losses.getAndUpdate(bits -> bits >> 1) & 1) == 1;
                if ((pattern & 1) == 1) {
                    assertThat(job.trySend(0, 1, 0, 0) || job.trySend(1, 0, 0, 0))
                            .as("both start at once")
                            .isFalse();
                    job.pes.forEach(pe -> pe.transport.flush());
                }
                job.connect(0, 1);
                job.connect(1, 0);
                assertThat(job.fabric.pairs.values())
                        .filteredOn(FakeFabric.Pair::reliable)
                        .hasSize(2);
            }
        }
    }

    public void aPeWithAnotherSecretGetsNoQueuePair() throws Declined {
        try (VerbsJob job = new VerbsJob(2).start(Map.of("connect_timeout", "100ms"))) {
            job.pe(0).fake.secret[5] = 1;
            job.until(() -> job.trySend(0, 1, 0, 0) || !job.pe(0).fake.failures.isEmpty());
            assertThat(job.pe(0).fake.failures)
                    .singleElement()
                    .asString()
                    .startsWith("PE 1 failed: it has not answered on fake0:1 for 0.1 s (btl_verbs_connect_timeout)");
            assertThat(job.pe(1).verbs.pairs).noneMatch(FakeFabric.Pair::reliable);
            assertThat(job.pe(1).fake.failures).isEmpty();
        }
    }

    public void watchingFindsADeadPeer() throws Declined {
        try (VerbsJob job = new VerbsJob(2).start(Map.of())) {
            job.connect(0, 1);
            job.endpoint(0, 1).watch();
            job.settle();
            assertThat(job.pe(0).fake.failures).isEmpty();

            job.pe(1).close();
            job.endpoint(0, 1).watch();
            job.step();
            assertThat(job.pe(0).fake.failures)
                    .containsExactly("PE 1 failed: an RDMA write to it through fake0:1 ended with the library's words"
                            + " (status 12, vendor error 0x0)");
            assertThat(job.trySend(0, 1, 0, 0)).isFalse();
        }
    }

    public void anIntroducedPeerNeedsNoCpuToBeWatched() throws Declined {
        try (VerbsJob job = new VerbsJob(2).start(Map.of("connect_timeout", "1d"))) {
            job.fabric.losesDatagram = () -> true;
            String first = job.endpoint(0, 1).introduction();
            job.endpoint(0, 1).introduce(job.endpoint(1, 0).introduction());
            job.endpoint(1, 0).introduce(first);

            job.endpoint(0, 1).watch();
            job.fabric.run();
            job.pe(0).transport.poll();
            assertThat(job.fabric.history).hasSize(1);
            assertThat(job.pe(0).transport.drained()).as("acknowledged").isTrue();
            assertThat(job.pe(0).fake.failures).isEmpty();

            job.pe(1).close();
            job.endpoint(0, 1).watch();
            job.step();
            assertThat(job.pe(0).fake.failures).singleElement().asString().contains("PE 1 failed", "status 12");
        }
    }

    public void aStrangersDatagramsOfAnyLengthChangeNothing() throws Declined {
        try (VerbsJob job = new VerbsJob(3).start(Map.of())) {
            PortAddress target = job.pe(1).inventory.port(0).address();
            ForeignSender stranger = new ForeignSender(job.pe(2).inventory.port(0), target);
            for (byte[] datagram : ForeignSender.datagrams(0, 1, 4096)) {
                stranger.send(datagram);
                job.step();
            }
            assertThat(job.pe(1).verbs.pairs).noneMatch(FakeFabric.Pair::reliable);
            job.connect(0, 1);
            assertThat(job.pe(1).fake.failures).isEmpty();
        }
    }

    public void nobodyWaitsForAPeerThatHasClosed() throws Declined {
        try (VerbsJob job = new VerbsJob(2).start(Map.of())) {
            job.connect(0, 1);
            job.trySend(0, 1, 0, 0);
            job.step();
            job.pe(1).close();
            job.step();
            assertThat(job.pe(0).transport.drained()).isTrue();
            assertThat(job.pe(0).fake.failures).isEmpty();
        }
    }

    public void callsAfterTheEndTouchNoDevice() throws Exception {
        try (VerbsJob job = new VerbsJob(3).start(Map.of())) {
            job.connect(0, 1);
            VerbsTransport transport = job.pe(0).transport;
            Thread waiter = Thread.ofPlatform()
                    .start(() -> transport.block(Duration.ofMinutes(5).toNanos()));
            job.pe(0).close();
            waiter.join();
            for (Endpoint endpoint : List.of(transport.endpoint(1), transport.endpoint(2))) {
                assertThat(endpoint.trySend(0, 0, 0, 0, 0, MemorySegment.NULL, 0, 0))
                        .isFalse();
                assertThat(endpoint.rails().getFirst().tryFlush(_ -> {})).isFalse();
                endpoint.watch();
            }
            assertThat(transport.poll()).isZero();
            assertThat(transport.arm()).isTrue();
            transport.flush();
            transport.wake();
        }
    }
}
