package org.jmca.btl.tcp.connect;

import org.jmca.btl.tcp.socket.SocketOptions;
import org.jmca.btl.tcp.socket.SocketPoller;
import org.jmca.component.Log;
import org.jmca.spi.job.Job;

/** What all connections of one PE share. */
public record TcpContext(
        Job job, AddressBook addressBook, Handshake handshake, SocketPoller poller, SocketOptions options, Log log) {
    long linkTimeoutNanos() {
        return options.linkTimeout().toNanos();
    }
}
