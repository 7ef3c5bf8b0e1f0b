/** Messages, puts, gets and atomics on an established {@code Connection}, with its credits and remote keys. */
package org.jmca.btl.verbs.datapath;
