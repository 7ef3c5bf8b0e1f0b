package com.example.traffic;

import java.util.Arrays;
import java.util.Locale;

/** Draws a matrix of byte counts: a row per sender, a column per receiver, darker for more on a logarithmic scale. */
final class Heatmap {
    private static final int LEFT = 70;
    private static final int TOP = 110;
    private static final int SIDE = 560;
    private static final int LEGEND = LEFT + SIDE + 25;
    private static final int MOST_LABELS = 16;
    private static final int MOST_FIGURES = 8;

    private final long[][] bytes;
    private final double cell;
    private final long least;
    private final long most;
    private final long total;
    private final StringBuilder svg = new StringBuilder();

    Heatmap(long[][] bytes) {
        this.bytes = bytes;
        cell = (double) SIDE / bytes.length;
        var counts = Arrays.stream(bytes)
                .flatMapToLong(Arrays::stream)
                .filter(n -> n > 0)
                .summaryStatistics();
        total = counts.getSum();
        most = Math.max(counts.getMax(), 10);
        // At least a factor of ten, so that nearly equal counts look nearly equal.
        least = Math.min(counts.getMin(), most / 10);
    }

    String toSvg() {
        add("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 760 690' width='760' height='690'"
                + " font-family='sans-serif' font-size='13' fill='#222' text-anchor='middle'>");
        add("<rect width='760' height='690' fill='white'/>");
        add(
                "<text x='%d' y='36' font-size='20' text-anchor='start'>%s sent among %d PEs</text>",
                LEFT, size(total), bytes.length);
        add("<rect x='%d' y='%d' width='%d' height='%3$d' fill='#f4f4f4'/>", LEFT, TOP, SIDE);
        axes();
        for (int from = 0; from < bytes.length; from++) {
            for (int to = 0; to < bytes.length; to++) {
                if (bytes[from][to] > 0) {
                    cell(from, to, bytes[from][to]);
                }
            }
        }
        legend();
        add("</svg>");
        return svg.toString();
    }

    private void axes() {
        add("<text x='%d' y='%d'>to PE</text>", LEFT + SIDE / 2, TOP - 32);
        add("<text transform='translate(%d %d) rotate(-90)'>from PE</text>", LEFT - 46, TOP + SIDE / 2);
        for (int pe = 0; pe < bytes.length; pe += Math.ceilDiv(bytes.length, MOST_LABELS)) {
            double middle = (pe + 0.5) * cell;
            add("<text x='%.1f' y='%d'>%d</text>", LEFT + middle, TOP - 8, pe);
            add("<text x='%d' y='%.1f' text-anchor='end'>%d</text>", LEFT - 8, TOP + middle + 4, pe);
        }
    }

    private void cell(int from, int to, long count) {
        double shade = Math.log((double) count / least) / Math.log((double) most / least);
        double x = LEFT + to * cell;
        double y = TOP + from * cell;
        double side = cell - Math.min(2, cell / 20);
        add(
                "<rect x='%.2f' y='%.2f' width='%.2f' height='%3$.2f' fill='%s'><title>PE %d to PE %d: %d bytes</title></rect>",
                x, y, side, colour(shade), from, to, count);
        if (bytes.length <= MOST_FIGURES) {
            String ink = shade > 0.5 ? "white" : "#222";
            add("<text x='%.1f' y='%.1f' fill='%s'>%s</text>", x + side / 2, y + side / 2 + 4, ink, size(count));
        }
    }

    private void legend() {
        add(
                "<linearGradient id='scale' x2='0' y2='1'><stop stop-color='%s'/><stop offset='1' stop-color='%s'/></linearGradient>",
                colour(1), colour(0));
        add("<rect x='%d' y='%d' width='16' height='200' fill='url(#scale)'/>", LEGEND, TOP);
        add("<rect x='%d' y='%d' width='16' height='16' fill='#f4f4f4'/>", LEGEND, TOP + 216);
        String label = "<text x='%d' y='%d' text-anchor='start'>%s</text>";
        add(label, LEGEND + 22, TOP + 10, size(most));
        add(label, LEGEND + 22, TOP + 105, size((long) Math.sqrt((double) most * least)));
        add(label, LEGEND + 22, TOP + 200, size(least));
        add(label, LEGEND + 22, TOP + 229, "nothing");
    }

    private static String colour(double shade) {
        return "#%02x%02x%02x"
                .formatted((int) (208 - 200 * shade), (int) (226 - 178 * shade), (int) (245 - 138 * shade));
    }

    private static String size(long count) {
        int unit = (63 - Long.numberOfLeadingZeros(count | 1)) / 10;
        double scaled = (double) count / (1L << (10 * unit));
        return unit == 0
                ? count + " B"
                : String.format(
                        Locale.ROOT, scaled < 100 ? "%.1f %ciB" : "%.0f %ciB", scaled, "KMGTPE".charAt(unit - 1));
    }

    private void add(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
