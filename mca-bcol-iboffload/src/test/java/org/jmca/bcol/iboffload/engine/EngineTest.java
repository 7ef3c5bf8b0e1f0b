package org.jmca.bcol.iboffload.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jmca.bcol.iboffload.flow.Fragment;
import org.jmca.bcol.iboffload.flow.FreeList;
import org.jmca.bcol.iboffload.flow.Queue;
import org.jmca.component.Log;
import org.jmca.fixtures.FakePe;
import org.jmca.fixtures.Packet;
import org.jmca.spi.bcol.Envelope;
import org.jmca.spi.bcol.Group;
import org.jmca.spi.bcol.Step;
import org.testng.annotations.Test;

/** Fragments, credits and posting. */
@Test(timeOut = 60_000)
public class EngineTest {
    public void aBarrierOfTwoIsOneMessageEachWayAtOnce() {
        Cluster cluster = calm(2, "");
        List<Cluster.Member> world = cluster.world();
        for (int round = 1; round <= 100; round++) {
            Step first = world.get(0).group().exchange(new Envelope());
            Step second = world.get(1).group().exchange(new Envelope());
            assertThat(cluster.sent).hasSize(2 * round);
            cluster.progress();
            assertThat(List.of(first.advance(), second.advance())).containsOnly(Step.State.DONE);
        }
        assertThat(cluster.sent).hasSize(200);
    }

    public void eagerDataAndReadinessLeaveBeforeTheExchangeHasEnded() {
        for (Queue queue : List.of(Queue.REGULAR, Queue.CREDIT)) {
            Cluster cluster = calm(2, "");
            MemorySegment data = nativeBytes(queue == Queue.REGULAR ? 1000 : 5000);
            Group group = cluster.world().get(0).group();
            group.exchange(new Envelope(), () -> group.allReduce(nativeBytes(data.byteSize()), data, Script.SUM));
            assertThat(cluster.sent).extracting(Packet::kind).containsExactly(Queue.BARRIER.index, queue.index);
        }
    }

    public void anAbandonedStepNeitherFillsItsDestinationNorReadsItsSource() {
        for (int size : new int[] {1000, 5000}) {
            Cluster cluster = calm(2, "");
            List<Cluster.Member> world = cluster.world();
            MemorySegment destination = MemorySegment.ofArray(new int[size / 4]);
            world.get(0).group().allReduce(destination, nativeBytes(size).fill((byte) 1), Script.SUM);
            world.get(0).group().abandon();
            int sentBefore = cluster.sent.size();
            world.get(1).group().allReduce(nativeBytes(size), nativeBytes(size).fill((byte) 2), Script.SUM);
            cluster.progress();
            assertThat(destination.mismatch(nativeBytes(size))).isEqualTo(-1);
            assertThat(cluster.sent.stream().skip(sentBefore)).isNotEmpty().allMatch(message -> message.from() == 1);
            cluster.close();
        }
    }

    public void stepsRunFromTheProgressEngineAlone() {
        Cluster cluster = new Cluster(5, "large_size=0 segment_size=4k", 1);
        List<MemorySegment> data = cluster.world().stream()
                .map(member -> {
                    MemorySegment ones = nativeBytes(20_000).fill((byte) 1);
                    member.group().allReduce(ones, ones, Script.SUM);
                    return ones;
                })
                .toList();
        cluster.progress();
        assertThat(data).allMatch(sum -> sum.mismatch(nativeBytes(20_000).fill((byte) 5)) == -1);
    }

    public void aStepIsNotDoneWhileItsMemoryIsLent() {
        Cluster cluster = calm(2, "");
        List<Cluster.Member> world = cluster.world();
        MemorySegment data = nativeBytes(2048);
        Step sending = world.get(0).group().broadcast(data, 0);
        world.get(1).group().broadcast(nativeBytes(2048), 0);
        cluster.job.wire.deliverOldest();
        List<Packet> pieces = cluster.sent(Queue.LARGE);
        assertThat(pieces)
                .extracting(piece -> piece.payload().address())
                .containsExactly(data.address(), data.address() + 1024);

        cluster.job.wire.deliverOldest();
        assertThat(sending.advance()).isNotEqualTo(Step.State.DONE);
        cluster.job.wire.deliverOldest();
        assertThat(sending.advance()).isEqualTo(Step.State.DONE);
    }

    public void forbiddenBuffersArePackedAndArraysAreNot() {
        for (boolean array : new boolean[] {true, false}) {
            MemorySegment data = array ? MemorySegment.ofArray(new byte[3000]) : nativeBytes(3000);
            Cluster cluster = broadcast(2, "can_use_user_buffers=" + array, data);
            assertThat(cluster.sent(Queue.LARGE))
                    .hasSize(3)
                    .allMatch(piece -> piece.payload().asOverlappingSlice(data).isEmpty());
            assertThat(cluster.engines.get(0).pools.of(Queue.LARGE).made() == 0).isEqualTo(array);
        }
    }

    public void childrenShareOnePackedFragment() {
        Cluster cluster = broadcast(4, "can_use_user_buffers=false free_list_num=1 free_list_inc=1", nativeBytes(800));
        assertThat(cluster.sent(Queue.REGULAR)).hasSize(3);
        assertThat(cluster.engines.get(0).pools.of(Queue.REGULAR).made()).isEqualTo(1);
    }

    public void sizesDecideTheQueueAndThePieces() {
        assertThat(lengths("")).containsExactly(1000);
        assertThat(lengths("segment_size=400")).containsExactly(400, 400, 200);
        assertThat(lengths("max_frag_size=600")).containsExactly(1000);
        assertThat(lengths("max_frag_size=600 eager_limit=992")).containsExactly(600, 400);
    }

    public void aSenderRunsAheadByItsCreditsAndNoFurther() {
        for (int credits : new int[] {1, 5}) {
            Cluster cluster = new Cluster(2, "segment_size=8 credits=" + credits, 1);
            List<Cluster.Member> world = cluster.world();
            world.get(0).then(group -> group.broadcast(nativeBytes(800), 0));
            cluster.settle();
            assertThat(cluster.sent).hasSize(credits);

            // The messages that wait for the first group's receiver hold up no other group.
            Script other = new Script(cluster, cluster.team(2, List.of(0, 1))).addAll(20);
            cluster.settle();
            other.check();

            world.get(1).then(group -> group.broadcast(nativeBytes(800), 0));
            cluster.run();
            cluster.close();
        }
    }

    public void thePipelineDepthBoundsThePostedLists() {
        for (int depth : new int[] {1, 6}) {
            Cluster cluster = calm(2, "eager_limit=8 segment_size=16 max_pipeline_depth=" + depth);
            cluster.world().get(1).group().broadcast(nativeBytes(800), 0);
            assertThat(cluster.sent).singleElement().matches(ready -> Messages.credits(ready) >>> 32 == depth);
        }
    }

    public void freeListsStartGrowAndStopAsTheyAreTold() {
        assertThat(fragmentsMade("free_list_num=20")).isEqualTo(20);
        assertThat(fragmentsMade("free_list_num=2 free_list_inc=5")).isEqualTo(12);
        assertThat(fragmentsMade("free_list_num=2 free_list_inc=5 free_list_max=3"))
                .isEqualTo(3);
    }

    /** A list that lacks a fragment must not keep the credit that it could have had, nor the other way round. */
    public void aListIsPostedWhollyOrNotAtAll() {
        for (String shortage : List.of("free_list_max=1", "credits=1")) {
            Cluster cluster = new Cluster(2, "segment_size=8 " + shortage, 1);
            cluster.refusals = 1;
            Engine root = cluster.engines.get(0);
            GroupQueues links = new GroupQueues(root, 1);
            new OffloadGroup(root, links, new int[] {0, 1}, 0).broadcast(MemorySegment.ofArray(new long[4]), 0);
            for (int retry = 0; retry < 100; retry++) {
                assertThat(root.run()).isZero();
            }
            assertThat(root.pending()).isTrue();
            assertThat(root.pools.fragmentsInUse()).isEqualTo(1);
            assertThat(links.heldCredits()).isEqualTo(1);
        }
    }

    public void aLeakIsReported() {
        Cluster cluster = calm(2, "");
        cluster.engines.get(0).pools.of(Queue.LARGE).take();
        cluster.engines.get(0).shutDown();
        assertThat(cluster.job.warnings()).singleElement().asString().contains("leaked 1 fragments and 0 credits");
    }

    public void aStepThatIsCutShortIsNoLeakAtEitherEnd() {
        Cluster cluster = calm(2, "");
        cluster.world().get(0).group().exchange(new Envelope());
        cluster.progress();
        assertThat(cluster.engines).allMatch(engine -> engine.pools.fragmentsInUse() == 1);
        cluster.close();
        assertThat(cluster.engines.get(1).pools.fragmentsInUse()).isZero();
    }

    public void aMembersOwnBlockIsCopiedWhileItWaits() {
        Cluster cluster = calm(2, "");
        MemorySegment all = nativeBytes(400_000);
        MemorySegment own = nativeBytes(200_000).fill((byte) 1);
        Step step = cluster.world().get(0).group().gather(all, own, 0);
        cluster.progress();
        assertThat(step.advance()).isEqualTo(Step.State.WAITING);
        assertThat(all.mismatch(own)).isEqualTo(own.byteSize());
    }

    public void creditsForAClosedGroupAreDropped() {
        Cluster cluster = calm(2, "credits=1");
        List<Cluster.Member> world = cluster.world();
        assertThat(world.get(0).group().broadcast(nativeBytes(8), 0).advance()).isEqualTo(Step.State.DONE);
        world.get(0).group().close();
        world.get(1).then(group -> group.broadcast(nativeBytes(8), 0));
        cluster.run();
        assertThat(cluster.sent(Queue.CREDIT)).singleElement().matches(dummy -> dummy.length() == 0);
        cluster.close();
    }

    public void dataOfAMismatchedCallThatArrivesAfterTheCloseIsNotKept() {
        Cluster cluster = calm(2, "");
        List<Cluster.Member> world = cluster.world();
        Group sender = world.get(1).group();
        sender.exchange(envelopeOf(1), () -> sender.broadcast(nativeBytes(600), 1));
        cluster.job.wire.deliverOldest();
        assertThat(world.get(0).group().exchange(envelopeOf(0)).advance()).isEqualTo(Step.State.DONE);
        world.get(0).group().close();
        assertThat(cluster.job.wire.inFlight()).anyMatch(message -> Messages.isOn(message, Queue.REGULAR));

        cluster.progress();

        assertThat(cluster.engines.get(0).pools.fragmentsInUse()).isZero();
    }

    /** Each PE's is of another call. */
    private static Envelope envelopeOf(int pe) {
        Envelope envelope = new Envelope();
        envelope.begin(pe + 1, 0, pe, Script.SUM);
        return envelope;
    }

    public void creditsThatRideToAClosedGroupAreNoCorruption() {
        Cluster cluster = calm(2, "");
        List<Cluster.Member> world = cluster.world();
        world.forEach(member -> member.then(group -> group.broadcast(nativeBytes(8), 0)));
        cluster.run();
        world.get(0).group().close();
        Step tooMany = world.get(1).group().exchange(new Envelope());
        cluster.progress();
        assertThat(cluster.sent(Queue.BARRIER)).singleElement().matches(envelope -> Messages.credits(envelope) != 0);
        assertThat(tooMany.advance()).isEqualTo(Step.State.WAITING);
    }

    public void memoryThatIsFreedBeforeAStepStartsBreaksItsAdvance() {
        MemorySegment freed;
        try (Arena arena = Arena.ofShared()) {
            freed = arena.allocate(8, Long.BYTES);
        }
        Cluster cluster = calm(2, "can_use_user_buffers=false");
        Step step = cluster.world().get(0).group().broadcast(freed, 0);
        assertThatThrownBy(step::advance).isInstanceOf(IllegalStateException.class);
    }

    public void anEmptyPoolGrowsAndAFragmentReturnsOnce() {
        FreeList list = new FreeList(Cluster.settings("free_list_num=0 free_list_max=1"), Arena.ofAuto(), 64);
        Fragment first = list.take().retain();
        assertThat(list.hasRoomFor(1)).isFalse();
        first.release();
        assertThat(list.inUse()).isEqualTo(1);
        first.release();
        assertThat(list.inUse()).isZero();
        assertThatThrownBy(first::release).hasMessageContaining("once too often");
    }

    public void scratchIsBoundedByTheSegment() {
        Cluster cluster = new Cluster(5, "segment_size=1k allreduce_algorithm=recursive_doubling large_size=1g", 1);
        Script script = new Script(cluster, cluster.world()).addAll(5000);
        cluster.run();
        script.check();
        assertThat(cluster.engines)
                .allMatch(engine -> engine.pools.takeScratch(0).byteSize() <= 2048);
    }

    public void verboseShowsMessagesAndTotals() {
        Cluster cluster = calm(2, "");
        FakePe pe = cluster.job.pe(1);
        pe.verbosity = Log.TRACE;
        MemorySegment word = nativeBytes(8);
        cluster.world().forEach(member -> member.then(group -> group.broadcast(word, 0)));
        cluster.run();
        cluster.close();
        assertThat(pe.logged)
                .contains("REGULAR from PE 0: group 1, step 1, credits 0x0, 8 bytes at 0", "group 1 talked to 1 peers");
    }

    private static int fragmentsMade(String settings) {
        Cluster cluster = calm(2, "can_use_user_buffers=false segment_size=8 max_pipeline_depth=8 " + settings);
        cluster.world().get(0).group().broadcast(MemorySegment.ofArray(new long[8]), 0);
        return cluster.engines.get(0).pools.of(Queue.REGULAR).made();
    }

    private static List<Integer> lengths(String settings) {
        return broadcast(2, settings, nativeBytes(1000)).sent.stream()
                .filter(message -> !Messages.isOn(message, Queue.CREDIT))
                .map(Packet::length)
                .toList();
    }

    private static Cluster broadcast(int size, String settings, MemorySegment data) {
        Cluster cluster = new Cluster(size, settings, 1);
        List<Cluster.Member> world = cluster.world();
        for (int i = 0; i < size; i++) {
            MemorySegment mine = i == 0 ? data : nativeBytes(data.byteSize());
            world.get(i).then(group -> group.broadcast(mine, 0));
        }
        cluster.run();
        cluster.close();
        return cluster;
    }

    static Cluster calm(int size, String settings) {
        Cluster cluster = new Cluster(size, settings, 1);
        cluster.refusals = 0;
        return cluster;
    }

    static MemorySegment nativeBytes(long size) {
        return Arena.ofAuto().allocate(size, Long.BYTES);
    }
}
