package org.jmca.btl.tcp.address;

/** The ports that a PE may listen on, both ends included. */
public record PortRange(int first, int last) {
    /** Lets the kernel choose. */
    public static final PortRange ANY = new PortRange(0, 0);

    private static final String ALLOWED =
            "give a port or a range of ports from 1 to 65535, the lower first, such as 50000-50099";

    public static PortRange parse(String text) {
        if (text.isBlank()) {
            return ANY;
        }
        int dash = text.indexOf('-');
        int first = port(dash < 0 ? text : text.substring(0, dash));
        int last = port(text.substring(dash + 1));
        if (first < 1 || last < first || last > 65_535) {
            throw new IllegalArgumentException(ALLOWED);
        }
        return new PortRange(first, last);
    }

    private static int port(String text) {
        try {
            return Integer.parseInt(text.strip());
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException(ALLOWED, e);
        }
    }

    @Override
    public String toString() {
        return first + "-" + last;
    }
}
