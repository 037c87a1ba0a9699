package org.apache.nifi.processors.iceberg.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.nifi.processors.iceberg.error.ErrorKind;
import org.apache.nifi.processors.iceberg.error.Failures;
import org.apache.nifi.processors.iceberg.error.IcebergReadException;
import org.apache.nifi.processors.iceberg.fixtures.storage.AzuriteServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.HdfsServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.MinioServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.MotoServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.Programs;
import org.apache.nifi.processors.iceberg.fixtures.storage.StorageServer;
import org.apache.nifi.processors.iceberg.fixtures.storage.StoredWarehouse;
import org.assertj.core.api.Assertions;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** The storage servers, each started once for all tests, with the table of numbers in it. */
final class Stores implements AutoCloseable {
    static final TableIdentifier NUMBERS = TableIdentifier.of("db", "numbers");
    static final int FILES = 3;
    static final int ROWS_PER_FILE = 20_000;
    static final Map<String, String> QUICK_RETRIES = Map.of("retry.min-wait-ms", "1");

    private final Path folder;
    private final Map<Programs, Lake<?>> lakes = new EnumMap<>(Programs.class);

    record Lake<S extends StorageServer>(S server, StoredWarehouse warehouse, List<DataFile> files) {}

    static final class Resolver implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == Stores.class;
        }

        @Override
        public Stores resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL).getOrComputeIfAbsent(Stores.class);
        }
    }

    Stores() throws IOException {
        folder = Files.createTempDirectory("stores");
    }

    Lake<MinioServer> s3() {
        return lake(Programs.MINIO, MinioServer::new);
    }

    Lake<AzuriteServer> adls() {
        return lake(Programs.AZURITE, AzuriteServer::new);
    }

    Lake<MotoServer> moto() {
        return lake(Programs.MOTO, MotoServer::new);
    }

    Lake<HdfsServer> hdfs() {
        return lake(Programs.HDFS, HdfsServer::new);
    }

    /** The service properties that lead to MinIO at an endpoint, with its root key. */
    Map<String, String> s3Properties(String endpoint) {
        MinioServer minio = s3().server();
        return Map.of(
                "aws-credentials",
                "access-key",
                "aws-access-key-id",
                minio.accessKey(),
                "aws-secret-access-key",
                minio.secretKey(),
                "aws-region",
                MinioServer.REGION,
                "s3-endpoint",
                endpoint);
    }

    @SuppressWarnings("unchecked")
    private <S extends StorageServer> Lake<S> lake(Programs program, Function<Path, S> start) {
        assumeTrue(program.isExpected(), program.notice());
        return (Lake<S>) lakes.computeIfAbsent(program, unused -> {
            S server = start.apply(folder.resolve(program.name()));
            StoredWarehouse warehouse = new StoredWarehouse(folder, server);
            List<DataFile> files = warehouse.createNumbers(NUMBERS, FILES, ROWS_PER_FILE);
            warehouse.publishAsHadoopTable(NUMBERS);
            return new Lake<>(server, warehouse, files);
        });
    }

    static void assertEveryRowOnce(Table table) {
        assertEveryRowOnce(table, id -> {});
    }

    static void assertEveryRowOnce(Table table, LongConsumer afterRow) {
        LongStream.Builder ids = LongStream.builder();
        try (CloseableIterable<Record> rows = IcebergGenerics.read(table).build()) {
            for (Record row : rows) {
                ids.add((Long) row.get(0));
                afterRow.accept((Long) row.get(0));
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        assertThat(Arrays.mismatch(
                        ids.build().sorted().toArray(),
                        LongStream.range(0, FILES * ROWS_PER_FILE).toArray()))
                .as("the first wrong row")
                .isEqualTo(-1);
    }

    /** Fails unless the work fails with the kind and the words. Returns the stack trace. */
    static String assertFails(ErrorKind kind, String words, ThrowableAssert.ThrowingCallable work) {
        Throwable thrown = Assertions.catchThrowable(work);
        assertThat(thrown).as("a failure with '%s'", words).isNotNull();
        IcebergReadException explained = Failures.explain(thrown);
        assertThat(explained).hasMessageContaining(words);
        assertThat(explained.kind()).as(explained.getMessage()).isEqualTo(kind);
        return ExceptionUtils.getStackTrace(thrown);
    }

    @Override
    public void close() throws IOException {
        for (Lake<?> lake : lakes.values()) {
            lake.warehouse().close();
            lake.server().close();
        }
        FileUtils.deleteDirectory(folder.toFile());
    }
}
