/** Finds components: beside the application, and in plugin directories. */
package org.jmca.component.discovery;
