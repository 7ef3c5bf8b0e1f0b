package org.jmca.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.jmca.testkit.TestJob;
import org.testng.annotations.Test;

public class OperandsTest {
    @Test
    public void messagesMoveTheSourceBetweenArraysOfTheChosenKind() {
        TestJob.of(2).run(shmem -> {
            for (boolean javaArrays : new boolean[] {false, true}) {
                for (Benchmark test : new Benchmark[] {Benchmark.PING_PONG, Benchmark.SEND, Benchmark.EXCHANGE}) {
                    Operands operands = new Operands(shmem, 4, javaArrays);
                    test.batch(shmem, operands, 4).accept(3);

                    assertThat(operands.source.segment().isNative()).isEqualTo(!javaArrays);
                    assertThat(operands.destination.segment().isNative()).isEqualTo(!javaArrays);
                    boolean receivesData = test != Benchmark.SEND || shmem.myPe() == 1;
                    assertThat(operands.destination.toArray()).containsOnly(receivesData ? 0x0101010101010101L : 0);
                    operands.free();
                }
            }
            assertThatThrownBy(() -> new Operands(shmem, 1L << 31, true)).hasMessageContaining("smaller --sizes");
        });
    }
}
