package org.jmca.spi.sbgp;

/**
 * Two RDMA ports that can be connected.
 *
 * @param local the position of this PE's port among those that it published
 * @param remote the position of the peer's port among those that it published
 * @param method the connection method that both have
 * @param mtu the path's MTU, in bytes
 * @param partitionKey the partition to use, without its membership bit, or 0 for the port's first
 */
public record PortPair(int local, int remote, String method, int mtu, int partitionKey) {}
