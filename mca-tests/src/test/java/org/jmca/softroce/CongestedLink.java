package org.jmca.softroce;

import static org.jmca.softroce.Guest.require;

import org.jmca.shmem.LongArray;
import org.jmca.shmem.Shmem;

/** Two PEs at the ends of a wire, which drops every packet for 7 s while a put is on its way. */
public final class CongestedLink {
    private CongestedLink() {}

    public static void main(String[] args) throws Exception {
        try (Shmem shmem = Shmem.init()) {
            LongArray word = shmem.allocateLongs(1);
            if (shmem.myPe() == 0) {
                Shell.run("nft add rule ip cut input udp dport 4791 drop");
                Shell.start("sleep 7; nft flush chain ip cut input");
                word.on(1).put(0, 7);
            }
            shmem.barrier();
            if (shmem.myPe() == 1) {
                require(word.get(0) == 7, "the put has arrived");
                System.out.println("the job has outlived the loss");
            }
        }
    }
}
