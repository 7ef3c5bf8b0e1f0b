/** What a component implements and is given. Nothing here knows about communication. */
package org.jmca.component;
