/** Reads the recordings of a profiled job, and presents them as text, JSON, a page and a trace. */
package org.jmca.cli.report;
