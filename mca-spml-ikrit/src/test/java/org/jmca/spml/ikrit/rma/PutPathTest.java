package org.jmca.spml.ikrit.rma;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jmca.fixtures.FakeJob;
import org.jmca.fixtures.FakePe;
import org.jmca.spi.protocol.CreditWindow;
import org.jmca.spi.protocol.RequestPool;
import org.testng.annotations.Test;

public class PutPathTest {
    @Test
    public void aRelayedPutWhoseSourceIsFreedKeepsNoCredit() {
        FakePe pe = FakeJob.onSeparateHosts(3).pe(0);
        pe.provideOrdering();
        RmaServices services = RmaServices.of(pe.context(), pe, new RequestPool.Size(1, 1, 1, "max"));
        CreditWindow credit = new CreditWindow(100);
        PutPath path = PutPath.relayed(services, 2, 1, 64, credit);
        MemorySegment freed;
        try (Arena arena = Arena.ofConfined()) {
            freed = arena.allocate(8);
        }
        assertThatThrownBy(() -> path.send(Wire.PUT, 0, 0, 0, freed, 0, 8)).isInstanceOf(IllegalStateException.class);
        MemorySegment tooShort = MemorySegment.ofArray(new byte[1]);
        assertThatThrownBy(() -> path.lend(Wire.PUT, 0, 0, 0, tooShort, 0, 8, _ -> {}))
                .isInstanceOf(IndexOutOfBoundsException.class);
        assertThat(credit.outstanding()).isZero();
    }
}
