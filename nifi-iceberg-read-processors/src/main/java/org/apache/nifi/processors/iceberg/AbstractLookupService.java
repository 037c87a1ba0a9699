package org.apache.nifi.processors.iceberg;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.annotation.lifecycle.OnDisabled;
import org.apache.nifi.annotation.lifecycle.OnEnabled;
import org.apache.nifi.annotation.lifecycle.OnRemoved;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.controller.AbstractControllerService;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.controller.VerifiableControllerService;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.lookup.LookupFailureException;
import org.apache.nifi.processor.util.StandardValidators;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.LogText;
import org.apache.nifi.processors.iceberg.flow.Verification;
import org.apache.nifi.processors.iceberg.flow.run.Activity;
import org.apache.nifi.processors.iceberg.lookup.LookupSettings;
import org.apache.nifi.processors.iceberg.lookup.LookupTable;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.name.Columns;
import org.apache.nifi.processors.iceberg.property.PropertyValues;
import org.apache.nifi.processors.iceberg.record.TemporalValues;
import org.apache.nifi.processors.iceberg.spill.SpillFolder;
import org.apache.nifi.processors.iceberg.sql.SqlCondition;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.jspecify.annotations.Nullable;

/** The life of a lookup service. Public only because NiFi calls its annotated methods by reflection. */
public abstract class AbstractLookupService extends AbstractControllerService implements VerifiableControllerService {
    private static final TableProperties TABLE = TableProperties.FIXED;

    private static final PropertyDescriptor FILTER = PropertyValues.property("filter", "Filter", SqlCondition::parse)
            .description(
                    "A SQL condition, as after WHERE. Only the rows for which it is true can be found. One that names the current time makes each refresh load the whole table.")
            .build();

    private static final PropertyDescriptor REFRESH_INTERVAL = new PropertyDescriptor.Builder()
            .name("refresh-interval")
            .displayName("Refresh Interval")
            .description("How often the service looks for new commits, and applies their changes.")
            .required(true)
            .defaultValue("1 min")
            .addValidator(
                    StandardValidators.createTimePeriodValidator(100, TimeUnit.MILLISECONDS, 10_000, TimeUnit.DAYS))
            .build();

    private static final PropertyDescriptor MAX_STALENESS = new PropertyDescriptor.Builder()
            .name("max-staleness")
            .displayName("Max Staleness")
            .description(
                    "While refreshing fails, the last snapshot is served until it was last known to be current this long ago. After that, lookups fail.")
            .required(true)
            .defaultValue("1 hour")
            .addValidator(
                    StandardValidators.createTimePeriodValidator(100, TimeUnit.MILLISECONDS, 10_000, TimeUnit.DAYS))
            .build();

    private final PropertyDescriptor keyColumns;
    private final PropertyDescriptor columns;
    private final List<PropertyDescriptor> properties;

    private volatile @Nullable LookupTable table;

    AbstractLookupService(PropertyDescriptor keyColumns, PropertyDescriptor columns, List<PropertyDescriptor> others) {
        this.keyColumns = keyColumns;
        this.columns = columns;
        this.properties = Stream.of(
                        TABLE.naming(),
                        List.of(keyColumns, columns, FILTER, REFRESH_INTERVAL, MAX_STALENESS),
                        others,
                        TABLE.following())
                .flatMap(List::stream)
                .toList();
    }

    abstract TemporalValues temporalValues(PropertyContext context);

    @Override
    protected final List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return properties;
    }

    @Override
    protected final Collection<ValidationResult> customValidate(ValidationContext context) {
        return context.getProperty(MAX_STALENESS)
                                .asDuration()
                                .compareTo(context.getProperty(REFRESH_INTERVAL).asDuration())
                        > 0
                ? List.of()
                : List.of(PropertyValues.problem(
                        "Max Staleness",
                        "it must be longer than Refresh Interval, or lookups would fail between two refreshes"));
    }

    private LookupTable.Setup setupOf(ConfigurationContext context, Monitor monitor) {
        Supplier<LookupSettings> settings = () -> new LookupSettings(
                TABLE.identifier(context),
                TABLE.ref(context),
                Columns.parse(PropertyValues.text(context, keyColumns)),
                Columns.parse(PropertyValues.text(context, columns)),
                PropertyValues.text(context, FILTER),
                TableProperties.zone(context),
                temporalValues(context));
        return new LookupTable.Setup(
                TableProperties.catalog(context, Map.of(), monitor),
                settings,
                OutputProperties.defaultThreads(),
                MemoryBudget.shared(),
                SpillFolder.shared(),
                context.getProperty(MAX_STALENESS).asDuration(),
                monitor);
    }

    @OnEnabled
    public final void enable(ConfigurationContext context) {
        disable();
        TableIdentifier name = TABLE.identifier(context);
        ComponentLog logger = getLogger();
        Activity activity = new Activity(toString(), logger);
        LookupTable opened = new LookupTable(setupOf(context, activity));
        table = opened;
        opened.keepFresh(
                context.getProperty(REFRESH_INTERVAL).asDuration(),
                summary -> {
                    if (summary.outcome() != LookupTable.Outcome.UNCHANGED) {
                        activity.inform("%s %s in %d ms, and serves %d rows of %s"
                                .formatted(
                                        summary.outcome() == LookupTable.Outcome.LOADED
                                                ? "Loaded"
                                                : "Applied the changes of",
                                        name,
                                        summary.time().toMillis(),
                                        summary.rows(),
                                        summary.snapshot()));
                    }
                },
                failure -> logger.error(
                        "{}",
                        LogText.oneLine("Cannot refresh " + name + ": " + failure.getMessage()),
                        LogText.trace(failure)));
    }

    @OnDisabled
    @OnRemoved
    public final void disable() {
        LookupTable ended = table;
        table = null;
        if (ended != null) {
            ended.close();
        }
    }

    final <T> Optional<T> answer(Function<LookupTable, Optional<T>> lookup) throws LookupFailureException {
        LookupTable current = table;
        if (current == null) {
            throw new LookupFailureException("The lookup service is disabled");
        }
        try {
            return lookup.apply(current);
        } catch (RuntimeException failure) {
            throw new LookupFailureException(
                    LogText.oneLine(Failures.explain(failure).getMessage()), failure);
        }
    }

    @Override
    public final List<ConfigVerificationResult> verify(
            ConfigurationContext context, ComponentLog logger, Map<String, String> variables) {
        LookupTable.Setup setup = setupOf(context, Monitor.NONE);
        try (Verification verification = new Verification(setup.catalog());
                LookupTable copy = new LookupTable(setup)) {
            verification.catalogAnswers();
            verification.lookupLoads(copy);
            return verification.results();
        }
    }
}
