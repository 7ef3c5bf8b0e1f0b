package org.jmca.cli.os;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.function.IntConsumer;
import org.jmca.spi.job.NativeFunction;

/** Receives, passes on and names signals. */
public final class Signals {
    public static final int INT = 2;
    public static final int PIPE = 13;

    private static final int CONT = 18;

    private static final List<String> NAMES = List.of(
            "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2", "PIPE", "ALRM",
            "TERM", "STKFLT", "CHLD", "CONT", "STOP", "TSTP", "TTIN", "TTOU", "URG", "XCPU", "XFSZ");

    private Signals() {}

    /** For instance "SIGKILL", or nothing for a number that is no common signal. */
    public static String name(int signal) {
        return signal >= 1 && signal <= NAMES.size() ? "SIG" + NAMES.get(signal - 1) : "";
    }

    /**
     * Has each of these signals call the handler with its number, on a thread of its own. The JDK's only way is {@code
     * sun.misc.Signal}, which is reached by reflection since javac's warning about it cannot be suppressed.
     */
    public static void handle(List<String> names, IntConsumer handler) {
        try {
            Class<?> signalType = Class.forName("sun.misc.Signal");
            Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
            Method number = signalType.getMethod("getNumber");
            InvocationHandler call = (_, _, arguments) -> {
                handler.accept((int) number.invoke(arguments[0]));
                return null;
            };
            Object proxy = Proxy.newProxyInstance(Signals.class.getClassLoader(), new Class<?>[] {handlerType}, call);
            Method handle = signalType.getMethod("handle", signalType, handlerType);
            for (String name : names) {
                handle.invoke(null, signalType.getConstructor(String.class).newInstance(name), proxy);
            }
        } catch (ReflectiveOperationException e) {
            throw CommandException.failure("cannot handle signals: " + e + ". Set JAVA_HOME to a full JDK.");
        }
    }

    /**
     * Sends a signal to the topmost processes of a family that handle it, so that it reaches a program below a wrapper
     * script and does not kill the script. If none does, the first process gets it, with the usual result.
     */
    public static void forward(int signal, ProcessHandle process) {
        if (!sendToHandlers(signal, process)) {
            send(signal, process);
        }
    }

    /** Asks a process to end. One that is stopped would sit out the grace time, so it is continued too. */
    public static void terminate(ProcessHandle process) {
        if (process.destroy()) {
            send(CONT, process);
        }
    }

    private static boolean sendToHandlers(int signal, ProcessHandle process) {
        if (ProcessStatus.of(process.pid()).handles(signal)) {
            send(signal, process);
            return true;
        }
        boolean sent = false;
        for (ProcessHandle child : process.children().toList()) {
            sent |= sendToHandlers(signal, child);
        }
        return sent;
    }

    private static void send(int signal, ProcessHandle process) {
        NativeFunction.ofInt("kill").call(process.pid(), signal);
    }
}
