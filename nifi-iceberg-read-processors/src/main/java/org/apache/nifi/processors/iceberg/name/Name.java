package org.apache.nifi.processors.iceberg.name;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;

/** One part of a dotted name, as the user typed it. A quoted part matches only in its own letter case. */
record Name(String text, boolean quoted) {
    private static final String QUOTES = "\"`'";

    /** Reads names such as {@code id, "a.b", address.city}. Commas, semicolons and line breaks separate them. */
    static List<List<Name>> parseList(String text) {
        return parse(text, ",;\r\n");
    }

    /** Reads one dotted name, or none from blank text. */
    static List<Name> parseOne(String text) {
        List<List<Name>> names = parse(text, "");
        return names.isEmpty() ? List.of() : names.getFirst();
    }

    private static List<List<Name>> parse(String text, String separators) {
        List<List<Name>> names = new ArrayList<>();
        List<Name> parts = new ArrayList<>();
        for (int at = 0; at <= text.length(); at++) {
            at = skipSpace(text, at, separators);
            StringBuilder part = new StringBuilder();
            boolean quoted = at < text.length() && QUOTES.indexOf(text.charAt(at)) >= 0;
            if (quoted) {
                at = skipSpace(text, readQuoted(text, at, part), separators);
            }
            for (; !ends(text, at, separators + "."); at++) {
                if (quoted) {
                    throw malformed(text, at, "text follows a closing quote");
                }
                part.append(text.charAt(at));
            }
            String name = quoted ? part.toString() : stripEnd(part);
            boolean last = ends(text, at, separators);
            if (!name.isEmpty()) {
                parts.add(new Name(name, quoted));
            } else if (quoted || !last || !parts.isEmpty()) {
                throw malformed(text, at, "a name is empty");
            }
            if (last && !parts.isEmpty()) {
                names.add(List.copyOf(parts));
                parts.clear();
            }
        }
        return names;
    }

    private static int readQuoted(String text, int opening, StringBuilder name) {
        char quote = text.charAt(opening);
        for (int at = opening + 1; at < text.length(); at++) {
            if (text.charAt(at) == quote) {
                at++;
                if (at == text.length() || text.charAt(at) != quote) {
                    return at;
                }
            }
            name.append(text.charAt(at));
        }
        throw malformed(text, opening, "a quote is not closed");
    }

    private static int skipSpace(String text, int from, String separators) {
        int at = from;
        while (!ends(text, at, separators) && isSpace(text.charAt(at))) {
            at++;
        }
        return at;
    }

    private static String stripEnd(StringBuilder name) {
        int end = name.length();
        while (end > 0 && isSpace(name.charAt(end - 1))) {
            end--;
        }
        return name.substring(0, end);
    }

    /** With the no-break space and the byte order mark that pasted text brings. */
    private static boolean isSpace(char character) {
        return Character.isWhitespace(character) || Character.isSpaceChar(character) || character == '\uFEFF';
    }

    private static boolean ends(String text, int at, String separators) {
        return at >= text.length() || separators.indexOf(text.charAt(at)) >= 0;
    }

    private static IcebergReadException malformed(String text, int at, String reason) {
        return IcebergReadException.configuration(
                "Cannot read the names in '%s': %s at character %d".formatted(text, reason, at + 1));
    }

    static String join(List<Name> parts) {
        return parts.stream().map(Name::text).collect(Collectors.joining("."));
    }

    @Override
    public String toString() {
        return quoted ? quote(text) : text;
    }

    static String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }
}
