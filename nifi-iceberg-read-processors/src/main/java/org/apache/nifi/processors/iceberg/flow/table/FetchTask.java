package org.apache.nifi.processors.iceberg.flow.table;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import org.apache.iceberg.Table;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.flow.output.FragmentIds;
import org.apache.nifi.processors.iceberg.flow.output.FragmentWriter;
import org.apache.nifi.processors.iceberg.flow.output.OutputSettings;
import org.apache.nifi.processors.iceberg.flow.output.RowFeed;
import org.apache.nifi.processors.iceberg.flow.run.Attributes;
import org.apache.nifi.processors.iceberg.flow.run.Relationships;
import org.apache.nifi.processors.iceberg.flow.run.Run;
import org.apache.nifi.processors.iceberg.flow.run.Task;
import org.apache.nifi.processors.iceberg.flow.run.Transaction;
import org.apache.nifi.processors.iceberg.plan.scan.SplitResolver;
import org.apache.nifi.processors.iceberg.split.RowSplit;
import org.apache.nifi.processors.iceberg.split.Split;
import org.apache.nifi.processors.iceberg.split.SplitDocument;
import org.apache.nifi.processors.iceberg.split.SplitJson;
import org.apache.nifi.processors.iceberg.work.Source;
import org.jspecify.annotations.Nullable;

/** What FetchIcebergSplit does with one split: all its rows and the split's own routing are one commit. */
public final class FetchTask implements Task {
    private final Run run;
    private final OpenCatalog catalog;
    private final SplitResolver resolver;
    private final OutputSettings output;

    public FetchTask(Run run, OpenCatalog catalog, SplitResolver resolver, OutputSettings output) {
        this.run = run;
        this.catalog = catalog;
        this.resolver = resolver;
        this.output = output;
    }

    @Override
    public @Nullable Relationship advance() {
        fetchNext();
        return null;
    }

    private void fetchNext() {
        try (Transaction transaction = run.begin()) {
            FlowFile input = transaction.session().get();
            if (input == null) {
                return;
            }
            List<FlowFile> created = new ArrayList<>();
            Map<String, String> diagnosis = new HashMap<>();
            IcebergReadException failure = run.attempt(() -> {
                SplitDocument document = documentOf(transaction.session(), input);
                diagnosis.putAll(Attributes.ofTable(
                        document.table(), document.spec().step().toSnapshotId()));
                fetch(transaction, input, document, created);
            });
            if (failure == null) {
                transaction.pass(input, Relationships.ORIGINAL);
            } else {
                run.report("Cannot read the split in " + input, failure);
                transaction.session().remove(created);
                diagnosis.putAll(Attributes.ofFailure(Attributes.READ_ERROR, failure));
                transaction.fail(
                        input,
                        diagnosis,
                        failure.kind() == ErrorKind.TRANSIENT ? Relationships.RETRY : Relationships.FAILURE);
            }
            transaction.commit();
        }
    }

    private static SplitDocument documentOf(ProcessSession session, FlowFile input) {
        try (InputStream text = session.read(input)) {
            return SplitJson.read(text);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void fetch(Transaction transaction, FlowFile input, SplitDocument document, List<FlowFile> created) {
        ProcessSession session = transaction.session();
        Table table = run.load(catalog, document.table());
        run.admit();
        Split split = run.call(() -> resolver.resolve(table, document, run.resources()));
        Map<String, String> attributes = Attributes.inheritedFrom(input);
        attributes.putAll(
                Attributes.ofTable(document.table(), document.spec().step().toSnapshotId()));
        attributes.put(
                Attributes.SCHEMA_ID, Integer.toString(document.spec().step().schemaId()));
        try (SplitRows rows = new SplitRows(run, BoundRead.of(table, document.spec()), table.io(), output)) {
            FragmentWriter fragments = new FragmentWriter(
                    run,
                    output,
                    rows.type(),
                    attributes,
                    document.table().name(),
                    FragmentIds.of(
                            Objects.requireNonNullElse(
                                    input.getAttribute(Attributes.READ_ID),
                                    input.getAttribute(CoreAttributes.UUID.key())),
                            document.key(),
                            output.portioning()));
            List<FragmentWriter.Written> written = new ArrayList<>();
            try (RowFeed feed = rows.feed(partsOf(split), 0, 0, fragments.encoder())) {
                do {
                    created.add(transaction.childOf(input));
                    written.add(fragments.write(session, created.getLast(), feed));
                } while (feed.peek() != null);
            }
            for (int index = 0; index < written.size(); index++) {
                FlowFile flowFile =
                        fragments.number(transaction, written.get(index), index, OptionalLong.of(written.size()));
                if (written.size() == 1) {
                    flowFile = session.putAllAttributes(flowFile, fragmentOf(input));
                }

                session.getProvenanceReporter().fetch(flowFile, table.location());
                session.transfer(flowFile, Relationships.SUCCESS);
            }
        }
    }

    /** The files of a split are independent, so they can be read ahead like the splits of a plan. */
    private static Source<Split> partsOf(Split split) {
        return Source.of(
                split instanceof RowSplit rows
                        ? rows.slices().stream()
                                .<Split>map(slice -> new RowSplit(List.of(slice)))
                                .toList()
                        : List.of(split));
    }

    /** A split that gives one FlowFile hands it its own place in the read. */
    private static Map<String, String> fragmentOf(FlowFile split) {
        Map<String, String> fragment = new HashMap<>(split.getAttributes());
        fragment.keySet().retainAll(Attributes.OF_FRAGMENTS);
        return fragment.size() == Attributes.OF_FRAGMENTS.size() ? fragment : Map.of();
    }
}
