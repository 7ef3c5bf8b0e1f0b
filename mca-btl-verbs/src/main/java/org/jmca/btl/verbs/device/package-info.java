/** The verbs objects of this host: devices, ports, queues and registered buffers. {@code DeviceInventory} opens them. */
package org.jmca.btl.verbs.device;
