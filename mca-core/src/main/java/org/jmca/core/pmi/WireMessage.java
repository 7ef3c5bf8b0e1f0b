package org.jmca.core.pmi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jmca.spi.pmi.Attendance;

/**
 * One line of the PMI-1 wire protocol: {@code cmd=NAME key=value ...}.
 *
 * <p>{@code mca run} adds these commands, in which a {@code text} is in Base64:
 *
 * <pre>
 * from a PE                          from the launcher
 * join pe=N                          join_result           opens the PE's PMI link, once
 * report pe=N text=T                 report_result         on a link of its own, as is "abort pe=N exitcode=S"
 * watch pe=N                         watch_result          opens the link that carries the rest
 *                                    failed pe=N text=T
 * threads text=T                     describe              the launcher asks, the PE answers
 * team id=I arrivals=N ...                                 comes before that answer, once for each team
 * </pre>
 *
 * <p>A refusal has a {@code text}, and that of a fence also {@code failed=N}.
 */
public final class WireMessage {
    /** The environment variable with the path of {@code mca run}'s socket. */
    public static final String SOCKET_VARIABLE = "JMCA_SOCKET";

    /** The environment variable with a PE's number under {@code mca run}. */
    public static final String PE_VARIABLE = "JMCA_PE";

    /** The environment variable with the number of PEs under {@code mca run}. */
    public static final String SIZE_VARIABLE = "JMCA_SIZE";

    /** The longest line that either side accepts. */
    public static final int MAX_LINE = 1 << 20;

    private static final int MAX_TEXT = MAX_LINE / 8;

    private final Map<String, String> fields = new HashMap<>();

    /** Parses a line. Words that are no pairs are skipped, since servers put free text after {@code msg=}. */
    public WireMessage(String line) {
        for (String word : line.split(" ", -1)) {
            int equals = word.indexOf('=');
            if (equals > 0) {
                fields.putIfAbsent(word.substring(0, equals), word.substring(equals + 1));
            }
        }
    }

    /** The field that carries any text, cut to a length that fits a line. */
    public static String textField(String text) {
        String cut = text.length() > MAX_TEXT ? text.substring(0, MAX_TEXT) + "..." : text;
        return "text=" + Base64.getEncoder().encodeToString(cut.getBytes(UTF_8));
    }

    /** The line that {@link #attendance} reads. */
    static String line(Attendance team) {
        String members = team.members().stream().map(String::valueOf).collect(Collectors.joining(","));
        return "cmd=team id=" + team.team() + " arrivals=" + team.arrivals() + " members=" + members + " "
                + textField(team.waitingIn());
    }

    /** What a "team" line says. Anything else is an {@link IllegalArgumentException}. */
    public Attendance attendance() {
        List<Integer> members = get("members").isEmpty()
                ? List.of()
                : Stream.of(get("members").split(",", -1)).map(Integer::valueOf).toList();
        return new Attendance(Long.parseLong(get("id")), Long.parseLong(get("arrivals")), text(), members);
    }

    public String command() {
        return get("cmd");
    }

    /** A field's value, which is empty if the field is absent. */
    public String get(String key) {
        return fields.getOrDefault(key, "");
    }

    /** A field's value as a number. Anything else is an {@link IllegalArgumentException}. */
    public int number(String key) {
        return Integer.parseInt(get(key));
    }

    /** What {@link #textField} encoded. Anything else is an {@link IllegalArgumentException}. */
    public String text() {
        return new String(Base64.getDecoder().decode(get("text")), UTF_8);
    }

    /** Whether a reply says that its request succeeded. Hydra leaves {@code rc} out of some. */
    boolean succeeded() {
        return fields.getOrDefault("rc", "0").equals("0");
    }
}
