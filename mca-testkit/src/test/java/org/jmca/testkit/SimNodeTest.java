package org.jmca.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import org.testng.annotations.Test;

/** Who notices that a PE has left the fabric. */
public class SimNodeTest {
    @Test
    public void aKilledPeThatTriesToSendIsStillMissedByItsWatcher() {
        SimNode killed = new SimNode(0);
        SimNode watcher = new SimNode(1);
        killed.kill();
        killed.connect(watcher);
        watcher.connect(killed);
        assertThat(watcher.lost).containsExactly(killed);
    }
}
