/** This process and its children as the system sees them: bytes, descriptors, signals and exit statuses. */
package org.jmca.cli.os;
