/**
 * Who reaches whom over which RDMA ports. Each PE publishes its port filter and its place; the {@code Fabric} reads
 * them back with the transports' ports, {@code PortMatcher} joins two PEs' ports, and {@code GroupBuilder} forms the groups.
 */
package org.jmca.sbgp.ibnet;
