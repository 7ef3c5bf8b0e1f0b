/** Wire-up: which rails lead to each peer, and the {@code Handshake} over datagrams that connects one on first use. */
package org.jmca.btl.verbs.connect;
