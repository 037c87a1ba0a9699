package org.apache.nifi.processors.iceberg.property;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.PropertyValue;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.Validator;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.name.Times;
import org.jspecify.annotations.Nullable;

/** Reads and validates what users type into properties. */
public final class PropertyValues {
    private static final Map<String, String> ABBREVIATIONS = Map.of(
            "EST", "America/New_York, or -05:00 for standard time all year",
            "CST", "America/Chicago or Asia/Shanghai",
            "MST", "America/Denver, or America/Phoenix for standard time all year",
            "PST", "America/Los_Angeles or Asia/Manila",
            "IST", "Asia/Kolkata, Europe/Dublin or Asia/Jerusalem",
            "BST", "Europe/London or Asia/Dhaka",
            "CEST", "Europe/Berlin, or +02:00 for summer time all year",
            "AEST", "Australia/Sydney, or Australia/Brisbane for standard time all year");

    private PropertyValues() {}

    /** An optional property that takes the environment's Expression Language. */
    public static PropertyDescriptor.Builder property(String id, String displayName, Consumer<String> parser) {
        return property(id, displayName, ExpressionLanguageScope.ENVIRONMENT, parser);
    }

    public static PropertyDescriptor.Builder property(
            String id, String displayName, ExpressionLanguageScope scope, Consumer<String> parser) {
        return new PropertyDescriptor.Builder()
                .name(id)
                .displayName(displayName)
                .expressionLanguageSupported(scope)
                .addValidator(
                        scope == ExpressionLanguageScope.ENVIRONMENT
                                ? ExpressionLanguage.ENVIRONMENT_RESOLVES
                                : Validator.VALID)
                .addValidator(parsedBy(parser));
    }

    public static PropertyDescriptor.Builder flag(String id, String displayName, boolean defaultValue) {
        return new PropertyDescriptor.Builder()
                .name(id)
                .displayName(displayName)
                .required(true)
                .allowableValues("true", "false")
                .defaultValue(Boolean.toString(defaultValue));
    }

    /** Accepts blank text, which stands for none, and whatever the parser does not refuse. */
    private static Validator parsedBy(Consumer<String> parser) {
        return (subject, input, context) -> {
            ValidationResult.Builder result =
                    new ValidationResult.Builder().subject(subject).input(input).valid(true);
            boolean later = input == null
                    || (context.isExpressionLanguageSupported(subject) && context.isExpressionLanguagePresent(input));
            try {
                if (!later && !input.isBlank()) {
                    parser.accept(input.strip());
                }
            } catch (IcebergReadException refusal) {
                result.valid(false).explanation(refusal.getMessage());
            }
            return result.build();
        };
    }

    public static ValidationResult problem(String subject, String explanation) {
        return new ValidationResult.Builder()
                .subject(subject)
                .valid(false)
                .explanation(explanation)
                .build();
    }

    /** The value without the spaces around it; empty if it is not set. */
    public static String text(PropertyContext context, PropertyDescriptor property) {
        return strip(
                context.getProperty(property).evaluateAttributeExpressions().getValue());
    }

    /** The same, with a FlowFile's attributes where the processor's own descriptor takes them. */
    public static String text(ProcessContext context, PropertyDescriptor property, Map<String, String> attributes) {
        if (property.getExpressionLanguageScope() != ExpressionLanguageScope.FLOWFILE_ATTRIBUTES) {
            return text(context, property);
        }
        PropertyValue value = context.getProperty(property);
        Optional<String> missing = ExpressionLanguage.unresolved(
                asTyped(context, property),
                text -> context.newPropertyValue(text).evaluateAttributeExpressions(attributes));
        if (missing.isPresent()) {
            throw IcebergReadException.configuration(
                    "%s uses ${%s}, and there is no such attribute. If it may be absent, write ${%2$s:replaceNull('')}"
                            .formatted(property.getDisplayName(), missing.get()));
        }
        return strip(value.evaluateAttributeExpressions(attributes).getValue());
    }

    /** NiFi would print {@code ${now()}} without its milliseconds, and so miss the latest commits. */
    public static Instant time(
            ProcessContext context, PropertyDescriptor property, Map<String, String> attributes, ZoneId zone) {
        return ExpressionLanguage.isNow(asTyped(context, property))
                ? Instant.now()
                : Times.parse(text(context, property, attributes), zone);
    }

    /** The text as it is typed, if it may give another value in each run; else null. */
    public static @Nullable String ifVolatile(ProcessContext context, PropertyDescriptor property) {
        String typed = asTyped(context, property);
        return ExpressionLanguage.isVolatile(typed) ? typed : null;
    }

    public static boolean isSet(PropertyContext context, PropertyDescriptor property) {
        return !strip(context.getProperty(property).getValue()).isEmpty();
    }

    private static String asTyped(ProcessContext context, PropertyDescriptor property) {
        return strip(context.getProperties().get(property));
    }

    private static String strip(@Nullable String value) {
        return value == null ? "" : value.strip();
    }

    public static long snapshotId(String text) {
        try {
            return Long.parseLong(text);
        } catch (NumberFormatException malformed) {
            throw IcebergReadException.configuration(
                    "'%s' is not a snapshot id, which is a whole number such as 4634763031509669033".formatted(text));
        }
    }

    /** A count such as 250000 or 1,000,000. */
    public static int count(String text) {
        if (text.matches("\\d{1,10}|\\d{1,3}([,_ ]\\d{3}){1,3}")) {
            long count = Long.parseLong(text.replaceAll("\\D", ""));
            if (count <= Integer.MAX_VALUE) {
                return (int) count;
            }
        }
        throw IcebergReadException.configuration(
                "'%s' is not a whole number from 0 to %d".formatted(text, Integer.MAX_VALUE));
    }

    public static ZoneId zone(String text) {
        try {
            return text.isEmpty()
                    ? ZoneOffset.UTC
                    : ZoneId.of(ZoneId.getAvailableZoneIds().stream()
                            .filter(text::equalsIgnoreCase)
                            .findFirst()
                            .orElse(text));
        } catch (DateTimeException unknown) {
            String meant = ABBREVIATIONS.get(text.toUpperCase(Locale.ROOT).replaceFirst("DT$", "ST"));
            if (meant != null) {
                throw IcebergReadException.configuration(
                        "'%s' can mean several time zones. Write %s".formatted(text, meant));
            }
            throw IcebergReadException.configuration(
                    "'%s' is not a time zone such as UTC, Europe/Berlin or +05:30".formatted(text));
        }
    }
}
