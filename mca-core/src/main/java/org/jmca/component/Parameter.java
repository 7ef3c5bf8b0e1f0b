package org.jmca.component;

import java.util.function.Function;

/**
 * A parameter that is being declared.
 *
 * @param <T> the type of its value
 */
public interface Parameter<T> {
    /** Says whom it is for: 1 to 3 users, 4 to 6 tuners, 7 to 9 developers. The default is 3. */
    Parameter<T> level(int level);

    /** Makes start-up fail unless all PEs that have this parameter give it the same value. */
    Parameter<T> jobWide();

    /**
     * Converts the value further. The converter refuses a value with an {@link IllegalArgumentException} whose message
     * says what is allowed; the user's error adds the parameter, the value and where it was set.
     */
    <R> Parameter<R> map(Function<T, R> converter);

    /** Ends the declaration and returns the value. After a bad value that is the default, and start-up fails later. */
    T declare(String help);
}
