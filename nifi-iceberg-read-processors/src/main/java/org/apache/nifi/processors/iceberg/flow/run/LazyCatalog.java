package org.apache.nifi.processors.iceberg.flow.run;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.catalog.source.Revision;
import org.apache.nifi.processors.iceberg.memory.MemoryAccount;
import org.apache.nifi.processors.iceberg.name.CatalogEntry;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.jspecify.annotations.Nullable;

/** A processor's catalog: opened at its first use, so that a catalog that is down is a failure and not a failed start. */
public final class LazyCatalog implements OpenCatalog {
    private final Function<Cancellation, OpenCatalog> open;
    private final AtomicReference<@Nullable OpenCatalog> opened = new AtomicReference<>();
    private volatile boolean closed;

    /** @param open takes a cancellation that ends the catalog's retries once it is closed */
    public LazyCatalog(Function<Cancellation, OpenCatalog> open) {
        this.open = open;
    }

    @Override
    public Table load(TableIdentifier name, MemoryAccount memory) {
        return catalog().load(name, memory);
    }

    @Override
    public Optional<Table> find(TableIdentifier name, Revision revision, MemoryAccount memory) {
        return catalog().find(name, revision, memory);
    }

    @Override
    public List<TableIdentifier> list(Namespace namespace) {
        return catalog().list(namespace);
    }

    @Override
    public List<TableIdentifier> show(CatalogEntry kind, Namespace namespace) {
        return catalog().show(kind, namespace);
    }

    @Override
    public Optional<ViewMetadata> findView(TableIdentifier name) {
        return catalog().findView(name);
    }

    @Override
    public void probe() {
        catalog().probe();
    }

    private synchronized OpenCatalog catalog() {
        OpenCatalog catalog = opened.get();
        if (catalog == null && !closed) {
            catalog = open.apply(() -> {
                if (closed) {
                    throw new CancellationException();
                }
            });
            opened.set(catalog);
        }
        if (catalog == null || closed) {
            close();
            throw new CancellationException();
        }
        return catalog;
    }

    /** Does not wait for a catalog that is still being opened; the thread that opens it closes it. */
    @Override
    public void close() {
        closed = true;
        OpenCatalog catalog = opened.getAndSet(null);
        if (catalog != null) {
            catalog.close();
        }
    }
}
