package org.jmca.core.lifecycle;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Where the application is, read from a stack trace.
 *
 * @param call the API method that it called, such as "Team.allReduce", or empty
 * @param frames the application's own frames, innermost first
 */
public record CallSite(String call, List<String> frames) {
    private static final String API = "org.jmca.shmem.";
    private static final int MOST_FRAMES = 6;
    private static final Pattern LIBRARY = Pattern.compile(
            "(java|jdk|sun|com\\.sun)\\..*|org\\.jmca\\.(core|component|spi|stack|btl|spml|pml|amo|bcol|pmi)\\..*");

    /** The API's frames that run the application, and are not called by it. */
    private static final Pattern ENTRY = Pattern.compile("org\\.jmca\\.shmem\\.Shmem\\.(run|call).*");

    public static CallSite of(StackTraceElement[] trace) {
        String call = "";
        List<String> frames = new ArrayList<>();
        for (StackTraceElement frame : trace) {
            String type = frame.getClassName();
            String method = type + "." + frame.getMethodName();
            if (ENTRY.matcher(method).matches()) {
                break;
            }
            if (isApi(type) && (call.isEmpty() || frames.isEmpty())) {
                // What lay above the API's first frame was a plugin's.
                frames.clear();
                call = method.substring(API.length());
            } else if (isApplication(type)) {
                frames.add(method + "(" + frame.getFileName() + ":" + frame.getLineNumber() + ")");
            }
        }
        return new CallSite(call, List.copyOf(frames.subList(0, Math.min(frames.size(), MOST_FRAMES))));
    }

    /** Whether the class of that name is neither the JDK's nor JMCA's. */
    public static boolean isApplication(String type) {
        return !type.startsWith(API) && !LIBRARY.matcher(type).matches();
    }

    /** The lines that follow an error of that PE's, in a form that {@code mca run} knows. They may be none. */
    public String describe(int pe) {
        String place = "\n    PE " + pe + " was" + (call.isEmpty() ? "" : " in " + call);
        return frames.isEmpty() ? "" : place + "\n        at " + String.join("\n        at ", frames);
    }

    /** The API's nested classes are what lower layers call back, as when they make an exception. */
    private static boolean isApi(String type) {
        return type.startsWith(API) && type.indexOf('$') < 0;
    }
}
