package org.jmca.core.profile;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jmca.spi.job.Job;

/**
 * Whose profile it is.
 *
 * @param reached gives for each of its teams at how many collectives the PE has arrived
 * @param note tells the user of trouble that does not end the job
 * @param ending says why the job has ended early, or is empty
 */
public record Identity(
        Job job, String host, Supplier<Map<Long, Long>> reached, Consumer<String> note, Supplier<String> ending) {
    /** A number that all PEs of this job share, and from which the job's secret cannot be told. */
    long run() {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            return ByteBuffer.wrap(digest.digest(job.secret())).getLong() >>> Short.SIZE;
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }
}
