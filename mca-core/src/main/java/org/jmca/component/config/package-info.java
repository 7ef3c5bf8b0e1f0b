/** Reads settings from their sources, and turns them into the values of declared parameters. */
package org.jmca.component.config;
