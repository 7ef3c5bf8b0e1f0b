package org.jmca.core.runtime;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.jmca.shmem.Rendezvous;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.ShmemException;
import org.testng.annotations.Test;

public class MissingComponentTest {
    /** Core's tests run without pmi/tcp, as an application that depends on core alone does. */
    @Test
    public void aRendezvousNamesTheComponentThatItNeeds() {
        assertThatThrownBy(() -> Shmem.init(Rendezvous.through(0, 2, List::of)))
                .isInstanceOf(ShmemException.class)
                .hasMessageContainingAll("pmi/tcp", "mca-all");
    }
}
