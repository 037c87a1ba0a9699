package org.apache.nifi.processors.iceberg.rig.bench;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** The results as a Markdown table and as a chart. */
record Report(String setting, List<Result> results) {
    private static final String BEGIN = "<!-- rig bench: begin -->";
    private static final String END = "<!-- rig bench: end -->";
    private static final int ROW_HEIGHT = 44;
    private static final int TOP = 44;
    private static final int LABEL_WIDTH = 270;
    private static final int BAR_WIDTH = 300;

    /** For the report of one run. */
    String markdown() {
        return markdown(
                "| job | seconds | compared with | its seconds | ratio | target | met |\n|---|--:|---|--:|--:|--:|---|\n",
                Report::row);
    }

    private String markdown(String header, Function<Result, String> row) {
        StringBuilder text = new StringBuilder(setting + "\n\n" + header);
        results.forEach(result -> text.append(row.apply(result)).append('\n'));
        text.append('\n');
        results.stream()
                .filter(result -> !result.note().isEmpty())
                .forEach(result -> text.append("- ").append(result.note()).append('\n'));
        return text.toString();
    }

    static String row(Result result) {
        if (Double.isInfinite(result.target())) {
            return figures(result) + " | |";
        }
        return figures(result)
                + format(
                        " %s | %s |",
                        BigDecimal.valueOf(result.target()).stripTrailingZeros().toPlainString(),
                        result.meetsTarget() ? "yes" : "**no**");
    }

    private static String figures(Result result) {
        return format(
                "| %s | %.2f | %s | %.2f | %.2f |",
                result.job(), result.seconds(), result.reference(), result.referenceSeconds(), result.ratio());
    }

    /** Replaces the marked part of performance.md, and its chart. */
    void writeInto(Path docs) throws IOException {
        Path page = docs.resolve("performance.md");
        String old = Files.readString(page);
        Files.writeString(
                page,
                old.substring(0, old.indexOf(BEGIN)) + BEGIN + "\n"
                        + markdown(
                                "| job | seconds | compared with | its seconds | ratio |\n|---|--:|---|--:|--:|\n",
                                Report::figures)
                        + old.substring(old.indexOf(END)));
        Files.writeString(docs.resolve("performance.svg"), chart());
    }

    String chart() {
        int height = TOP + ROW_HEIGHT * results.size();
        StringBuilder svg = new StringBuilder(format("""
                <svg xmlns="http://www.w3.org/2000/svg" width="980" height="%d" font-family="sans-serif" font-size="12" fill="#24292f">
                <rect width="100%%" height="100%%" fill="#fff"/>
                <text x="10" y="22">Blue is this bundle, and grey what it is compared with. Each pair has its own scale.</text>
                """, height));
        for (int row = 0; row < results.size(); row++) {
            Result result = results.get(row);
            int top = TOP + ROW_HEIGHT * row;
            double scale = BAR_WIDTH / Math.max(result.seconds(), result.referenceSeconds());
            svg.append(format("<text x=\"10\" y=\"%d\">%s</text>\n", top + 19, result.job()));
            svg.append(bar(top, result.seconds(), scale, "#1f6feb", ""));
            svg.append(bar(top + 16, result.referenceSeconds(), scale, "#afb8c1", result.reference()));
        }
        return svg.append("</svg>\n").toString();
    }

    private static String bar(int top, double seconds, double scale, String colour, String label) {
        return format(
                "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"14\" fill=\"%s\"/><text x=\"%d\" y=\"%d\">%.2f s %s</text>\n",
                LABEL_WIDTH, top, seconds * scale, colour, LABEL_WIDTH + BAR_WIDTH + 12, top + 11, seconds, label);
    }

    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
