package org.jmca.spi.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.SplittableRandom;
import org.testng.annotations.Test;

@Test
public class CreditsTest {
    public void aWindowGrantsItsSizeAndALargerCostOnlyAlone() {
        CreditWindow window = new CreditWindow(10);
        assertThat(window.tryTake(6)).isTrue();
        assertThat(window.tryTake(5)).isFalse();
        assertThat(window.returnsNeeded(5)).isEqualTo(1);
        assertThat(window.canTake(4)).isTrue();
        assertThat(window.canTake(25)).isFalse();
        window.cancel(6);
        assertThat(window.tryTake(25)).isTrue();
        assertThat(window.tryTake(1)).isFalse();
    }

    public void creditThatThePeerNeverHadChangesNothing() {
        CreditWindow window = new CreditWindow(10);
        window.tryTake(8);
        assertThat(window.refund(9)).isFalse();
        assertThat(window.refund(-1)).isFalse();
        assertThat(window.renew(9)).isFalse();
        assertThat(window.renew(-1)).isFalse();
        assertThat(window.outstanding()).isEqualTo(8);
        assertThat(window.renew(5) && window.renew(3) && window.refund(1)).isTrue();
        assertThat(window.outstanding()).isEqualTo(2);
    }

    public void aLedgerAdmitsExactlyWhatItsWindowGrants() {
        SplittableRandom random = new SplittableRandom(1);
        CreditWindow window = new CreditWindow(100);
        CreditLedger ledger = new CreditLedger(100);
        Queue<Long> held = new ArrayDeque<>();
        for (int i = 0; i < 2000; i++) {
            long cost = random.nextLong(1, 130);
            boolean granted = window.tryTake(cost);
            assertThat(ledger.admits(cost)).isEqualTo(granted);
            if (granted) {
                ledger.charge(cost);
                held.add(cost);
            } else if (!held.isEmpty()) {
                ledger.free(held.remove());
            } else {
                assertThat(window.renew(ledger.report())).isTrue();
            }
            assertThat(ledger.held() + ledger.owed()).isEqualTo(window.outstanding());
        }
        assertThat(ledger.freed()).isGreaterThan(10_000);
    }
}
