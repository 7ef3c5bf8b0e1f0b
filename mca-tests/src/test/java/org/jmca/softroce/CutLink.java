package org.jmca.softroce;

import static org.jmca.softroce.Guest.require;

import org.jmca.shmem.LongArray;
import org.jmca.shmem.PeerFailedException;
import org.jmca.shmem.Shmem;

/** Two PEs at the ends of a wire, which starts to drop every packet while both only wait. */
public final class CutLink {
    private CutLink() {}

    public static void main(String[] args) {
        try (Shmem shmem = Shmem.init()) {
            int peer = 1 - shmem.myPe();
            LongArray word = shmem.allocateLongs(1);
            word.on(peer).put(0, 7);
            shmem.barrier();
            require(word.get(0) == 7, "the wire carries data");
            if (shmem.myPe() == 0) {
                Shell.run("nft add rule ip cut input udp dport 4791 drop && date '+ending at %s%3N'");
            }
            try {
                shmem.receive(peer);
            } catch (PeerFailedException e) {
                System.out.println("receive named PE " + e.pe() + " at " + System.currentTimeMillis());
                System.out.println(e.getMessage());
            }
        }
    }
}
