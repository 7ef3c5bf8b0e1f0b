/**
 * Times the application's calls while Flight Recorder runs. {@link org.jmca.core.profile.Profiler} is the way in. Only
 * {@code Recorder}, {@code ProfileRecording} and the events use {@code jdk.jfr}, and nothing loads them otherwise.
 */
package org.jmca.core.profile;
