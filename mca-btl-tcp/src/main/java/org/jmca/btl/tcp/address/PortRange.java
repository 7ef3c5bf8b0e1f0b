package org.jmca.btl.tcp.address;

/** The ports that a PE may listen on, both ends included. */
public record PortRange(int first, int last) {
    /** Lets the kernel choose. */
    public static final PortRange ANY = new PortRange(0, 0);

    public static PortRange parse(String text) {
        if (text.isBlank()) {
            return ANY;
        }
        String[] ends = text.split("-", 2);
        try {
            int first = Integer.parseInt(ends[0].strip());
            int last = Integer.parseInt(ends[ends.length - 1].strip());
            if (first >= 1 && first <= last && last <= 65_535) {
                return new PortRange(first, last);
            }
        } catch (NumberFormatException noNumber) {
            // The message below is clearer.
        }
        throw new IllegalArgumentException(
                "give a port or a range of ports from 1 to 65535, the lower first, such as 50000-50099");
    }

    @Override
    public String toString() {
        return first + "-" + last;
    }
}
