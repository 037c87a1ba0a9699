package org.apache.nifi.processors.iceberg.service;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.CloseableIterator;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.ConfigVerificationResult.Outcome;
import org.apache.nifi.processors.iceberg.catalog.IcebergCatalogFactory;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.catalog.source.CatalogSettings;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;

/** The steps of Verify on a service. Each runs only if the one before it has passed. */
final class ServiceVerification {
    private static final List<String> STEPS = List.of("Connect to the catalog", "Load the table", "Open a data file");

    private final List<ConfigVerificationResult> results = new ArrayList<>();

    private ServiceVerification() {}

    static List<ConfigVerificationResult> run(Supplier<CatalogSettings> settings, Optional<TableIdentifier> name) {
        ServiceVerification verification = new ServiceVerification();
        String notRun = "Set Verification Table to run this step";
        // Someone is waiting for the answer.
        try (OpenCatalog catalog = IcebergCatalogFactory.open(
                settings.get(), Map.of("retry.max-retries", "1"), Cancellation.NEVER, Monitor.NONE)) {
            catalog.probe();
            verification.add(Outcome.SUCCESSFUL, "The catalog answers");
            name.map(catalog::load).ifPresent(verification::verify);
        } catch (RuntimeException failure) {
            verification.add(
                    Outcome.FAILED, String.valueOf(Failures.explain(failure).getMessage()));
            notRun = "An earlier step failed";
        }
        while (verification.results.size() < STEPS.size()) {
            verification.add(Outcome.SKIPPED, notRun);
        }
        return verification.results;
    }

    private void verify(Table table) {
        add(
                Outcome.SUCCESSFUL,
                "The table at %s has %d columns"
                        .formatted(table.location(), table.schema().columns().size()));
        firstDataFile(table)
                .ifPresentOrElse(
                        file -> {
                            try (InputStream stream =
                                    table.io().newInputFile(file).newStream()) {
                                stream.skipNBytes(1);
                            } catch (IOException | RuntimeException failure) {
                                throw Failures.withContext("Cannot read " + file.location(), failure);
                            }
                            add(Outcome.SUCCESSFUL, "Opened " + file.location());
                        },
                        () -> add(Outcome.SKIPPED, "The table has no data file"));
    }

    private static Optional<DataFile> firstDataFile(Table table) {
        try (ExecutorService planner = Executors.newSingleThreadExecutor();
                CloseableIterable<FileScanTask> tasks =
                        table.newScan().planWith(planner).planFiles();
                // Only closing the iterator stops the workers of a server-side plan.
                CloseableIterator<FileScanTask> files = tasks.iterator()) {
            return files.hasNext() ? Optional.of(files.next().file()) : Optional.empty();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void add(Outcome outcome, String explanation) {
        results.add(new ConfigVerificationResult.Builder()
                .verificationStepName(STEPS.get(Math.min(results.size(), STEPS.size() - 1)))
                .outcome(outcome)
                .explanation(explanation)
                .build());
    }
}
