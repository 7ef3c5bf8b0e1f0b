package org.jmca.spi.pmi;

import java.net.InetAddress;
import java.util.List;
import org.jmca.component.Declined;
import org.jmca.component.Log;

/**
 * Where the user lets a job listen for TCP connections. The component that has the parameters for it, btl/tcp,
 * implements this beside {@code Component}. With a {@link JoinRequest}, core gives it to the pmi component as a
 * service, so it must work once its component is registered.
 */
public interface ListenPolicy {
    /**
     * The addresses of this host to listen on, in a job that may span hosts.
     *
     * @throws Declined if the parameters leave none
     */
    List<InetAddress> addresses(Log log) throws Declined;

    /** The lowest port to try, or 0 if the kernel is to choose. */
    int firstPort();

    /** The highest port to try, or 0 if the kernel is to choose. */
    int lastPort();
}
