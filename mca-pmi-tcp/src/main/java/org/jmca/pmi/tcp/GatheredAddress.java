package org.jmca.pmi.tcp;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jmca.component.Declined;
import org.jmca.component.Log;
import org.jmca.component.SetupException;
import org.jmca.spi.pmi.JoinRequest;
import org.jmca.spi.pmi.ListenPolicy;
import org.jspecify.annotations.Nullable;

/**
 * What PE 0 tells the others through another system's all-gather. Every PE's string starts with its number and the
 * job's size. PE 0's goes on with the secret and its addresses, or with why it cannot listen.
 *
 * <pre>
 * jmca1 0 4 SECRET 10.1.0.5 40123 10.2.0.5 38211
 * jmca1 0 4 - why
 * jmca1 1 4
 * </pre>
 */
record GatheredAddress(String secret, List<InetSocketAddress> addresses) {
    private static final String FORMAT = "jmca1";
    private static final String NO_SECRET = "-";
    private static final int HEADER_WORDS = 3;

    static String header(JoinRequest request) {
        return FORMAT + " " + request.pe() + " " + request.nPes();
    }

    /** Makes PE 0 listen, and returns its string. A failure goes in the string too, or the others would wait in vain. */
    static String listen(
            JoinRequest request, String secret, Acceptor acceptor, @Nullable ListenPolicy policy, Log log) {
        String failure = "no address";
        StringJoiner places = new StringJoiner(" ");
        try {
            if (policy == null) {
                throw new Declined("it listens where btl/tcp would, and that is missing; depend on org.jmca:mca-all");
            }
            for (InetAddress ip : policy.addresses(log)) {
                try {
                    int port = listenInRange(acceptor, ip, policy);
                    places.add(ip.getHostAddress() + " " + port);
                    log.log(Log.INFO, "PE 0 is listening on " + Dialer.describe(new InetSocketAddress(ip, port)));
                } catch (IOException e) {
                    failure = ip.getHostAddress() + ": " + e.getMessage()
                            + "; see btl_tcp_if_include and btl_tcp_port_range";
                }
            }
        } catch (Declined e) {
            failure = String.valueOf(e.getMessage());
        }
        return places.length() == 0 ? failure(request, failure) : header(request) + " " + secret + " " + places;
    }

    static String failure(JoinRequest request, String why) {
        return header(request) + " " + NO_SECRET + " " + why;
    }

    private static int listenInRange(Acceptor acceptor, InetAddress ip, ListenPolicy policy) throws IOException {
        for (int port = policy.firstPort(); ; port++) {
            try {
                return acceptor.listen(new InetSocketAddress(ip, port));
            } catch (BindException taken) {
                if (port >= policy.lastPort()) {
                    throw taken;
                }
            }
        }
    }

    /** Checks what the all-gather has returned. No message quotes it, since it holds the secret. */
    static GatheredAddress read(JoinRequest request, @Nullable List<String> strings) {
        if (strings == null || strings.size() != request.nPes()) {
            throw new SetupException(
                    "the all-gather returned " + (strings == null ? "null" : strings.size() + " strings") + ", but PE "
                            + request.pe() + " says that the job's size is " + request.nPes());
        }
        for (int place = 0; place < strings.size(); place++) {
            checkHeader(request, place, strings);
        }
        String[] words = strings.getFirst().split(" ", HEADER_WORDS + 2);
        if (words.length < HEADER_WORDS + 2) {
            throw altered(0);
        }
        if (words[HEADER_WORDS].equals(NO_SECRET)) {
            throw new SetupException("PE 0 cannot listen: " + words[HEADER_WORDS + 1]);
        }
        return new GatheredAddress(words[HEADER_WORDS], parseAddresses(words[HEADER_WORDS + 1].split(" ", -1)));
    }

    private static void checkHeader(JoinRequest request, int place, List<String> strings) {
        String[] words = header(strings.get(place), place);
        if (!words[2].equals(Integer.toString(request.nPes()))) {
            throw new SetupException("the PEs disagree on the job's size: PE " + request.pe() + " says "
                    + request.nPes() + " and PE " + words[1] + " says " + words[2] + "; give all PEs the same size");
        }
        if (!words[1].equals(Integer.toString(place))) {
            long claims = strings.stream()
                    .filter(other -> header(other, place)[1].equals(words[1]))
                    .count();
            throw new SetupException(
                    claims > 1
                            ? "two processes have joined as PE " + words[1] + "; give each its own number"
                            : "the all-gather returned PE " + words[1] + "'s string at index " + place
                                    + "; it must return them in PE order");
        }
    }

    private static String[] header(@Nullable String string, int place) {
        String[] words = String.valueOf(string).split(" ", HEADER_WORDS + 1);
        if (words.length < HEADER_WORDS || !words[0].equals(FORMAT)) {
            throw altered(place);
        }
        return words;
    }

    private static List<InetSocketAddress> parseAddresses(String[] words) {
        try {
            List<InetSocketAddress> addresses = new ArrayList<>();
            for (int i = 0; i < words.length; i += 2) {
                addresses.add(new InetSocketAddress(InetAddress.ofLiteral(words[i]), Integer.parseInt(words[i + 1])));
            }
            return addresses;
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw altered(0);
        }
    }

    private static SetupException altered(int place) {
        return new SetupException("what the all-gather returned at index " + place
                + " is not a string that this version" + " of JMCA gave it; it must return each PE's string unchanged");
    }

    /** Leaves out the secret. */
    @Override
    public String toString() {
        return addresses.toString();
    }
}
