package org.apache.nifi.processors.iceberg;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.nifi.annotation.lifecycle.OnRemoved;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.annotation.lifecycle.OnStopped;
import org.apache.nifi.annotation.lifecycle.OnUnscheduled;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.controller.NodeTypeProvider;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.AbstractSessionFactoryProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSessionFactory;
import org.apache.nifi.processor.VerifiableProcessor;
import org.apache.nifi.processors.iceberg.catalog.CatalogOverrides;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.flow.Verification;
import org.apache.nifi.processors.iceberg.flow.run.Activity;
import org.apache.nifi.processors.iceberg.flow.run.LazyCatalog;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.flow.run.Runs;
import org.apache.nifi.processors.iceberg.flow.run.Task;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.property.ExpressionLanguage;
import org.apache.nifi.processors.iceberg.property.PropertyValues;
import org.apache.nifi.processors.iceberg.spill.SpillFolder;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.apache.nifi.processors.iceberg.work.SharedThreads;
import org.jspecify.annotations.Nullable;

/**
 * The life of a processor that reads through a catalog: the catalog is opened once and closed on stop, and work ends
 * when the processor stops. Public only because NiFi calls its annotated methods by reflection.
 */
public abstract class AbstractIcebergProcessor extends AbstractSessionFactoryProcessor implements VerifiableProcessor {
    static final String CATALOG_PREFIX = "catalog.";

    /** After so long, the runs that a stop has not ended are waiting for a server. */
    private static final long STOPPING_MILLIS = 500;

    private volatile @Nullable Schedule schedule;

    /** What lasts from a start to the next stop. */
    private record Schedule(LazyCatalog catalog, Runs runs, Function<Run, Task> work) {}

    AbstractIcebergProcessor() {}

    /** Reads the properties that hold until the next stop, and returns what each trigger does. */
    abstract Function<Run, Task> prepare(ProcessContext context, OpenCatalog catalog);

    /** The steps of Verify that follow the catalog's. */
    abstract void verify(ProcessContext context, Verification verification, Map<String, String> attributes);

    /** Lets go of what {@link #prepare} made. */
    void unprepare() {}

    int threads(ProcessContext context) {
        return OutputProperties.threads(context);
    }

    boolean isCatalogOverride(String dynamicProperty) {
        return true;
    }

    @Override
    protected PropertyDescriptor getSupportedDynamicPropertyDescriptor(String name) {
        return new PropertyDescriptor.Builder()
                .name(name)
                .description("Overrides the catalog property %s for this processor alone."
                        .formatted(catalogPropertyOf(name)))
                .dynamic(true)
                .expressionLanguageSupported(ExpressionLanguageScope.ENVIRONMENT)
                .addValidator(ExpressionLanguage.ENVIRONMENT_RESOLVES)
                .addValidator((subject, input, context) -> CatalogOverrides.refusal(catalogPropertyOf(name))
                        .or(() -> CatalogOverrides.unknown(catalogPropertyOf(name), getSupportedPropertyDescriptors()))
                        .map(reason -> PropertyValues.problem(subject, reason))
                        .orElseGet(() -> new ValidationResult.Builder()
                                .subject(subject)
                                .valid(true)
                                .build()))
                .build();
    }

    /** The prefix that QueryIceberg needs is accepted everywhere, so that overrides can be copied between processors. */
    private static String catalogPropertyOf(String dynamicProperty) {
        String name = dynamicProperty.strip();
        return name.startsWith(CATALOG_PREFIX) ? name.substring(CATALOG_PREFIX.length()) : name;
    }

    private LazyCatalog catalogOf(ProcessContext context, Monitor monitor) {
        Map<String, String> overrides = new HashMap<>();
        context.getProperties().forEach((property, value) -> {
            if (property.isDynamic() && value != null && isCatalogOverride(property.getName())) {
                overrides.put(catalogPropertyOf(property.getName()), PropertyValues.text(context, property));
            }
        });
        return TableProperties.catalog(context, overrides, monitor);
    }

    @OnScheduled
    public final void start(ProcessContext context) throws InterruptedException {
        release();
        Activity activity = new Activity(toString(), getLogger());
        LazyCatalog catalog = catalogOf(context, activity);
        Runs runs =
                new Runs(threads(context), MemoryBudget.shared(), SpillFolder.shared(), activity, this::mayEmitAlone);
        schedule = new Schedule(catalog, runs, prepare(context, catalog));
    }

    /** A NiFi that is not clustered is never the primary node. */
    private boolean mayEmitAlone() {
        NodeTypeProvider node = getNodeTypeProvider();
        return !node.isConfiguredForClustering() || node.isPrimary();
    }

    @Override
    public final void onTrigger(ProcessContext context, ProcessSessionFactory sessions) {
        Schedule current = schedule;
        if (current != null) {
            current.runs().trigger(context, sessions, current.work());
        }
    }

    @OnUnscheduled
    public final void interrupt() {
        Schedule current = schedule;
        if (current != null) {
            current.runs().stop();

            SharedThreads.TIMER.schedule(current.catalog()::close, STOPPING_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    @OnStopped
    public final void release() throws InterruptedException {
        Schedule ended = schedule;
        schedule = null;
        if (ended != null) {
            try (LazyCatalog catalog = ended.catalog()) {
                ended.runs().stop();
                ended.runs().awaitEnd();
            } finally {
                unprepare();
            }
        }
    }

    /** Terminate replaces the processor without stopping it, and calls only this. It must not wait. */
    @OnRemoved
    public final void abandon() {
        Schedule ended = schedule;
        if (ended != null) {
            ended.runs().stop();
            ended.catalog().close();
            unprepare();
        }
    }

    @Override
    public final List<ConfigVerificationResult> verify(
            ProcessContext context, ComponentLog logger, Map<String, String> attributes) {
        try (Verification verification = new Verification(catalogOf(context, Monitor.NONE))) {
            verification.catalogAnswers();
            verify(context, verification, attributes);
            return verification.results();
        }
    }
}
