/** The binding to libibverbs: its functions, struct layouts and constants, and the errors that it reports. */
package org.jmca.btl.verbs.ffi;
