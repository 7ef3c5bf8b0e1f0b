package org.jmca.contracts;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jmca.component.Component;
import org.jmca.spi.amo.AtomicOp;
import org.jmca.spi.amo.Atomics;
import org.jmca.spi.bcol.Collectives;
import org.jmca.spi.btl.Transport;
import org.jmca.spi.pmi.Launcher;
import org.jmca.spi.sbgp.PortPair;
import org.jmca.spi.sbgp.Subgroup;
import org.jmca.spi.sbgp.Subgrouper;
import org.jmca.spi.spml.Transfers;
import org.jmca.support.Wrapper;
import org.jmca.testkit.TestJob;
import org.jmca.testkit.contract.AtomicsContract;
import org.jmca.testkit.contract.CollectivesContract;
import org.jmca.testkit.contract.LauncherContract;
import org.jmca.testkit.contract.SubgrouperContract;
import org.jmca.testkit.contract.TransfersContract;
import org.jmca.testkit.contract.TransportContract;
import org.testng.SkipException;
import org.testng.annotations.Test;

/** Each suite fails a bundled component that has been given one flaw, and fails it for that flaw. */
@Test(timeOut = 120_000)
public class BrokenComponentsTest {
    private static final int LENGTH = 7;

    public void aLauncherThatCutsLongValues() {
        LauncherContract suite = new LauncherContract() {
            @Override
            protected Component<Launcher> component() {
                return Wrapper.flawed(Launcher.FRAMEWORK, "singleton", "get", (_, real) -> {
                    String value = (String) real.call();
                    return value.substring(0, Math.min(value.length(), 256));
                });
            }

            @Override
            protected List<Map<String, String>> environments() {
                return List.of(Map.of());
            }
        };
        expectFailure(suite::carriesAJob, "a value of PE 0");
    }

    public void aTransportThatRoundsLengthsDown() {
        expectFailure(
                transport("trySend", (arguments, real) -> {
                    arguments[LENGTH] = (int) arguments[LENGTH] & -8;
                    return real.call();
                })::deliversEveryLength,
                "the payload's length");
    }

    public void aTransportThatDropsWhenItIsFull() {
        Wrapper.Flaw dropsNumber1000 = (arguments, real) -> (long) arguments[1] == 1000 ? true : real.call();
        expectFailure(transport("trySend", dropsNumber1000)::survivesAFlood, "once and in order");
    }

    public void aTransportWhoseSleeperIsNotWoken() {
        expectFailure(
                transport("block", (arguments, _) -> {
                    Thread.sleep(Duration.ofNanos(Math.min((long) arguments[0], 2_500_000_000L)));
                    return null;
                })::wakesASleeper,
                "it took more than");
    }

    public void aTransportThatAdvertisesAMappingOfOtherMemory() {
        expectFailure(
                transport(
                                "map",
                                (_, real) -> MemorySegment.ofArray(
                                        new long[(int) (((MemorySegment) real.call()).byteSize() / 8)]))
                        ::mapsThePeersHeap,
                "what the peer stored");
    }

    /** These three flaws show as a job that runs out of time. */
    @Test(groups = "system", timeOut = 120_000)
    public void transportsThatHoldMessagesBackOrMissADeath() {
        Duration limit = Duration.ofSeconds(3);
        expectFailure(transport("tcp", "flush", (_, _) -> null, limit)::flushSends, "that flush() should have sent");
        expectFailure(
                transport("tcp", "drained", (_, _) -> true, limit)::drainedLosesNothing, "drained() returned true");
        expectFailure(transport("sm", "watch", (_, _) -> null, limit)::noticesADeath, "to report PE 1's death");
    }

    public void whatIsNotOfferedIsSkipped() {
        TransportContract sm = transport("none", (_, real) -> real.call());
        TransportContract unmapped = transport("isMapped", (_, _) -> false);
        List<ThrowingCallable> tests = List.of(
                sm::returnsWhatItBorrows,
                sm::railsMoveData,
                sm::railAtomicsAreAtomic,
                unmapped::mapsThePeersHeap,
                new BundledContractsTest.Sbgp("flat")::mirrorsPortPairs);
        tests.forEach(test -> assertThatThrownBy(test).isInstanceOf(SkipException.class));
    }

    private static TransportContract transport(String method, Wrapper.Flaw flaw) {
        return transport("sm", method, flaw, Duration.ofSeconds(method.equals("block") ? 2 : 60));
    }

    private static TransportContract transport(String name, String method, Wrapper.Flaw flaw, Duration limit) {
        return new TransportContract() {
            @Override
            protected Component<Transport> component() {
                return Wrapper.flawed(Transport.FRAMEWORK, name, method, flaw);
            }

            @Override
            protected TestJob job(int nPes) {
                return super.job(nPes).timeout(limit);
            }
        };
    }

    public void atomicsThatMistakeOrForXor() {
        AtomicsContract suite = new AtomicsContract() {
            @Override
            protected Component<Atomics> component() {
                return Wrapper.flawed(Atomics.FRAMEWORK, "ucp", "post", (arguments, real) -> {
                    arguments[0] = arguments[0] == AtomicOp.OR ? AtomicOp.XOR : arguments[0];
                    return real.call();
                });
            }
        };
        expectFailure(suite::followsTheModel, "OR on 4 bytes");
    }

    public void transfersWithoutAFence() {
        expectFailure(transfers("fence", (_, _) -> null)::fenceOrders, "after fences");
    }

    public void transfersWithoutAQuiet() {
        expectFailure(transfers("quiet", (_, _) -> null)::movesBlocks, "first wrong one");
    }

    private static TransfersContract transfers(String method, Wrapper.Flaw flaw) {
        return new TransfersContract() {
            @Override
            protected Component<Transfers> component() {
                return Wrapper.flawed(Transfers.FRAMEWORK, "ikrit", method, flaw);
            }
        };
    }

    public void aSubgrouperWhoseAnswerDependsOnThePe() {
        Wrapper.Flaw labelsAtRandom = (_, real) -> ((List<?>) real.call())
                .stream()
                        .map(group ->
                                new Subgroup("" + ThreadLocalRandom.current().nextLong(), ((Subgroup) group).pes()))
                        .toList();
        expectFailure(subgrouper("group", labelsAtRandom)::formsTheSameDisjointGroupsEverywhere, "groups of");
    }

    public void aSubgrouperWhosePortsAreNotMirrored() {
        Wrapper.Flaw crossed = (_, _) -> List.of(new PortPair(0, 1, "sim", 1024, 0));
        expectFailure(subgrouper("portPairs", crossed)::mirrorsPortPairs, "the pairs between");
    }

    private static SubgrouperContract subgrouper(String method, Wrapper.Flaw flaw) {
        return new SubgrouperContract() {
            @Override
            protected Component<Subgrouper> component() {
                return Wrapper.flawed(Subgrouper.FRAMEWORK, "ibnet", method, flaw);
            }
        };
    }

    public void collectivesWhoseScanIsAlwaysInclusive() {
        CollectivesContract suite = new CollectivesContract() {
            @Override
            protected Component<Collectives> component() {
                return Wrapper.flawed(Collectives.FRAMEWORK, "sm", "scan", (arguments, real) -> {
                    arguments[3] = true;
                    return real.call();
                });
            }
        };
        expectFailure(suite::reduces, "exclusive scan");
    }

    private static void expectFailure(ThrowingCallable test, String why) {
        assertThatThrownBy(test).hasStackTraceContaining(why);
    }
}
