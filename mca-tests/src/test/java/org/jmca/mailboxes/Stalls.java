package org.jmca.mailboxes;

import org.jmca.shmem.LongMailbox;
import org.jmca.shmem.Shmem;
import org.jmca.shmem.Team;

/** The jobs of {@link MailboxDeadlockIT}. In each, PE 0 uses a mailbox while PE 1 waits for PE 0 elsewhere. */
public final class Stalls {
    private Stalls() {}

    public static void main(String[] args) {
        Shmem.run(shmem -> {
            // The mailbox is not the world's, so that the world's barrier cannot show a mismatch.
            Team team = shmem.world().split(0, 0);
            LongMailbox mailbox = team.longMailbox(1, (_, _, _) -> {});
            switch (args[0]) {
                case "third" -> waitForAThirdPe(shmem, mailbox);
                case "receive" -> {
                    if (shmem.myPe() == 0) {
                        flood(mailbox, 1);
                    }
                    shmem.receive(0);
                }
                default -> {
                    if (shmem.myPe() == 0) {
                        if (args[0].equals("send")) {
                            flood(mailbox, 1);
                        }
                        mailbox.finish();
                    }
                    shmem.barrier();
                }
            }
        });
    }

    /** PE 0 has one thread while PE 2 holds up its send. Only then does it start the one that PE 1 waits for. */
    private static void waitForAThirdPe(Shmem shmem, LongMailbox mailbox) throws InterruptedException {
        Team pair = shmem.world().split(shmem.myPe() / 2, 0);
        switch (shmem.myPe()) {
            case 0 -> {
                flood(mailbox, 2);
                Thread.ofPlatform().start(pair::sync).join();
            }
            case 1 -> pair.sync();
            default -> Thread.sleep(300);
        }
        mailbox.finish();
    }

    private static void flood(LongMailbox mailbox, int rank) {
        for (int i = 0; i < 1_000_000; i++) {
            mailbox.send(rank, i);
        }
    }
}
