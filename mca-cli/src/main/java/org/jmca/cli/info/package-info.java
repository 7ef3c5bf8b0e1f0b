/** {@code mca info}. */
package org.jmca.cli.info;
