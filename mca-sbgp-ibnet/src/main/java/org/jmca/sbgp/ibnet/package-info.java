/**
 * Who reaches whom over which RDMA ports. Each PE publishes its port filter and its place; the {@code Fabric} reads
 * them back with the transports' ports, {@code Pairing} joins two PEs' ports, and {@code Levels} forms the groups.
 */
package org.jmca.sbgp.ibnet;
