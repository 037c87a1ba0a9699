package org.apache.nifi.processors.iceberg.service;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.PropertyValue;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.property.ExpressionLanguage;

/** Declares and reads the kinds of property that the services have. */
final class Descriptors {
    static final String NONE = "none";

    private Descriptors() {}

    static PropertyDescriptor.Builder named(String name, String displayName) {
        return new PropertyDescriptor.Builder().name(name).displayName(displayName);
    }

    static PropertyDescriptor.Builder text(String name, String displayName) {
        return named(name, displayName)
                .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
                .addValidator(ExpressionLanguage.ENVIRONMENT_RESOLVES)
                .expressionLanguageSupported(ExpressionLanguageScope.ENVIRONMENT);
    }

    /** Without Expression Language, which would take a dollar sign in a secret for its own. */
    static PropertyDescriptor.Builder secret(String name, String displayName) {
        return named(name, displayName)
                .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
                .sensitive(true);
    }

    static PropertyDescriptor.Builder url(String name, String displayName) {
        return text(name, displayName).addValidator((subject, input, context) -> {
            String value = input == null
                    ? null
                    : context.newPropertyValue(input)
                            .evaluateAttributeExpressions()
                            .getValue();
            return new ValidationResult.Builder()
                    .subject(subject)
                    .valid(value != null && value.strip().matches("https?://[^\\s@]+"))
                    .explanation("it must be a URL that starts with http:// or https://, with no user name in it")
                    .build();
        });
    }

    static Optional<String> optional(PropertyContext context, PropertyDescriptor property) {
        PropertyValue value = context.getProperty(property);
        String text =
                (property.isExpressionLanguageSupported() ? value.evaluateAttributeExpressions() : value).getValue();
        return Optional.ofNullable(text)
                .map(property.isSensitive() ? same -> same : String::strip)
                .filter(set -> !set.isEmpty());
    }

    static String required(PropertyContext context, PropertyDescriptor property) {
        return optional(context, property)
                .orElseThrow(() -> IcebergReadException.configuration(property.getDisplayName() + " is empty"));
    }

    /** Sets a catalog property, if the property is set. */
    static void copy(PropertyContext context, PropertyDescriptor property, Map<String, String> target, String name) {
        optional(context, property).ifPresent(value -> target.put(name, value.strip()));
    }

    static List<String> locations(PropertyContext context, PropertyDescriptor property) {
        return context.getProperty(property)
                .evaluateAttributeExpressions()
                .asResources()
                .asLocations();
    }

    static ValidationResult invalid(PropertyDescriptor property, String explanation) {
        return new ValidationResult.Builder()
                .subject(property.getDisplayName())
                .valid(false)
                .explanation(explanation)
                .build();
    }
}
