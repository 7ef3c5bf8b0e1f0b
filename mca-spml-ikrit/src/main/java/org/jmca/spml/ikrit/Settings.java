package org.jmca.spml.ikrit;

import org.jmca.spi.protocol.RequestPool;
import org.jmca.spml.ikrit.send.Messages;

/** The parameters' values. {@link IkritComponent#register} says what each means. */
record Settings(int smallestJob, int relays, RequestPool.Size pools, Messages.Limits messages) {}
