package org.apache.nifi.processors.iceberg.lookup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.nifi.processors.iceberg.GetIceberg;
import org.apache.nifi.processors.iceberg.catalog.IcebergCatalogFactory;
import org.apache.nifi.processors.iceberg.catalog.OpenCatalog;
import org.apache.nifi.processors.iceberg.fixtures.TableWriter;
import org.apache.nifi.processors.iceberg.fixtures.Warehouse;
import org.apache.nifi.processors.iceberg.memory.MemoryBudget;
import org.apache.nifi.processors.iceberg.memory.MemoryLease;
import org.apache.nifi.processors.iceberg.name.Columns;
import org.apache.nifi.processors.iceberg.plan.history.TimeTravel;
import org.apache.nifi.processors.iceberg.record.TemporalValues;
import org.apache.nifi.processors.iceberg.spill.SpillFolder;
import org.apache.nifi.processors.iceberg.testing.Flow;
import org.apache.nifi.processors.iceberg.testing.People;
import org.apache.nifi.processors.iceberg.work.Cancellation;
import org.apache.nifi.processors.iceberg.work.Monitor;
import org.apache.nifi.services.iceberg.IcebergCatalogService;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class LookupTableTest {
    private static final MemoryBudget AMPLE = new MemoryBudget(1 << 30);

    @TempDir
    private Path folder;

    private Warehouse warehouse;
    private People people;
    private OpenCatalog catalog;
    private final AtomicLong spilled = new AtomicLong();
    private final List<LookupTable> opened = new ArrayList<>();

    @BeforeEach
    void createTable() {
        warehouse = new Warehouse(folder.resolve("warehouse"));
        people = new People(warehouse);
        Flow flow = Flow.of(GetIceberg.class, warehouse);
        catalog = IcebergCatalogFactory.open(
                IcebergCatalogFactory.settingsOf(
                        flow.runner().getControllerService("catalog-service", IcebergCatalogService.class)),
                Map.of(),
                Cancellation.NEVER,
                Monitor.NONE);
    }

    @AfterEach
    void closeAll() {
        opened.forEach(LookupTable::close);
        assertThat(AMPLE.used()).isZero();
    }

    private LookupTable open(
            String table, String keys, String columns, String filter, MemoryBudget budget, Duration staleness) {
        LookupSettings settings = new LookupSettings(
                TableIdentifier.of("db", table),
                new TimeTravel.Current(),
                Columns.parse(keys),
                Columns.parse(columns),
                filter,
                ZoneOffset.UTC,
                TemporalValues.ISO_TEXT);
        opened.add(new LookupTable(new LookupTable.Setup(
                catalog,
                () -> settings,
                2,
                budget,
                SpillFolder.shared(),
                staleness,
                (event, amount, text) -> spilled.addAndGet(event == Monitor.Event.SPILL ? amount : 0))));
        return opened.getLast();
    }

    private LookupTable names(String filter, MemoryBudget budget) {
        return open("t", "id", "name", filter, budget, Duration.ofHours(1));
    }

    private static String name(LookupTable table, int id) {
        return table.text(Map.of("id", id)).orElse(null);
    }

    private Map<Integer, List<String>> rowsOfTheTable() {
        people.table().refresh();
        return StreamSupport.stream(IcebergGenerics.read(people.table()).build().spliterator(), false)
                .collect(Collectors.groupingBy(
                        row -> (Integer) row.getField("id"),
                        Collectors.mapping(row -> (String) row.getField("name"), Collectors.toList())));
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void agreesWithTheTableAfterAnyCommits(long seed) {
        Random random = new Random(seed);
        LookupTable table = names("id <> 3", AMPLE);
        assertThat(table.refresh().snapshot()).isEqualTo("the empty table");
        List<Long> snapshots = new ArrayList<>(List.of(people.appendRange(100, 300)));
        Set<LookupTable.Outcome> outcomes = new HashSet<>();
        for (int commit = 0; commit < 25; commit++) {
            int[] ids = random.ints(0, 12).distinct().limit(3).toArray();
            switch (random.nextInt(8)) {
                case 0, 1 -> snapshots.add(people.append(ids));
                case 2 -> snapshots.add(random.nextInt(3) == 0 ? people.deleteAll() : people.append(20 + commit));
                case 3 -> {
                    snapshots.removeIf(id -> snapshots.size() > 1 && id.equals(snapshots.getLast()));
                    people.rollBackTo(snapshots.getLast());
                }
                case 4 -> {
                    people.table()
                            .expireSnapshots()
                            .expireOlderThan(Long.MAX_VALUE)
                            .commit();
                    snapshots.retainAll(List.of(snapshots.getLast()));
                }
                default -> snapshots.add(people.upsert(ids));
            }
            if (random.nextInt(3) > 0) {
                LookupTable.Summary summary = table.refresh();
                outcomes.add(summary.outcome());
                Map<Integer, List<String>> expected = new HashMap<>(rowsOfTheTable());
                expected.remove(3);
                assertThat(summary.rows())
                        .isEqualTo(
                                expected.values().stream().mapToInt(List::size).sum());
                for (int id : IntStream.range(0, 110).toArray()) {
                    List<String> names = expected.getOrDefault(id, List.of());
                    if (names.size() > 1) {
                        assertThatThrownBy(() -> name(table, id))
                                .hasMessageContaining("The key id = %d has %d rows", id, names.size());
                    } else {
                        assertThat(name(table, id)).isEqualTo(names.isEmpty() ? null : names.getFirst());
                    }
                }
            }
        }
        assertThat(outcomes).contains(LookupTable.Outcome.CHANGED);
        assertThat(spilled).hasValue(0);
    }

    @Test
    void aRefreshReadsOnlyWhatHasChanged() throws IOException {
        people.append(1, 2);
        LookupTable table = names("", AMPLE);
        table.refresh();
        assertThat(table.refresh().outcome()).isEqualTo(LookupTable.Outcome.UNCHANGED);
        Files.delete(Path.of(people.fileOf(1).location().replaceFirst("^file:", "")));
        people.append(3);

        assertThat(table.refresh().outcome()).isEqualTo(LookupTable.Outcome.CHANGED);
        assertThat(Stream.of(1, 3, 4).map(id -> name(table, id))).containsExactly("n1", "n3", null);
    }

    @Test
    void loadsAgainAfterASchemaChangeOrANewTable() {
        people.append(1);
        LookupTable table = open("t", "id", "", "", AMPLE, Duration.ofHours(1));
        table.refresh();
        people.table()
                .updateSchema()
                .renameColumn("name", "label")
                .updateColumn("id", Types.LongType.get())
                .commit();

        assertThat(table.refresh().outcome()).isEqualTo(LookupTable.Outcome.LOADED);
        assertThat(table.record(Map.of("key", "1")).orElseThrow().toMap())
                .containsEntry("label", "n1")
                .containsEntry("id", 1L);

        warehouse.catalog().dropTable(TableIdentifier.of("db", "t"));
        new People(warehouse).append(2);
        table.refresh();
        assertThat(table.record(Map.of("ID", 1))).isEmpty();
        assertThat(table.record(Map.of("ID", 2))).isPresent();

        warehouse.catalog().dropTable(TableIdentifier.of("db", "t"));
        new People(warehouse).append(5);
        table.refresh();
        assertThat(table.record(Map.of("id", 2))).isEmpty();
        assertThat(table.record(Map.of("id", 5))).isPresent();
    }

    @Test
    void givesWayToOthersAndAnswersMeanwhile() throws Exception {
        int rows = 300_000;
        people.appendRange(0, rows);
        MemoryBudget budget = new MemoryBudget(32 << 20);
        LookupTable table = names("", budget);
        assertThat(table.refresh().repeatedKey()).isNull();
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Long> reader = CompletableFuture.supplyAsync(() -> new Random(1)
                .ints(10, rows)
                .takeWhile(id -> !done.get())
                .peek(id -> assertThat(name(table, id)).isEqualTo("n" + id))
                .count());

        for (int round = 0; round < 3; round++) {
            try (MemoryLease other = budget.lease(Cancellation.NEVER, Monitor.NONE)) {
                assertThat(other.elastic("a sort").hasRoom(23 << 20)).isTrue();
            }
            assertThat(budget.used()).isLessThan(1 << 20);
            people.appendRange(rows + round * 20_000, rows + (round + 1) * 20_000);
            table.refresh();
            assertThat(budget.used()).isGreaterThan(1 << 20);
        }
        done.set(true);

        assertThat(reader.get()).isPositive();
        assertThat(spilled).hasValueGreaterThan(rows);
        assertThat(IntStream.range(0, rows + 60_000)).allMatch(id -> ("n" + id).equals(name(table, id)));
        table.close();
        assertThat(budget.used()).isZero();
    }

    @Test
    void servesTheLastSnapshotUntilItIsTooStale() throws InterruptedException {
        people.append(1);
        LookupTable patient = names("", AMPLE);
        LookupTable strict = open("t", "id", "name", "", AMPLE, Duration.ofMillis(1));
        LookupTable late = names("", AMPLE);
        List.of(patient, strict).forEach(LookupTable::refresh);
        warehouse.catalog().dropTable(TableIdentifier.of("db", "t"));
        List.of(patient, strict, late)
                .forEach(table -> assertThatThrownBy(table::refresh).hasMessageContaining("db.t"));
        Thread.sleep(2);

        assertThat(name(patient, 1)).isEqualTo("n1");
        assertThatThrownBy(() -> name(strict, 1)).hasMessageContainingAll("Max Staleness", "db.t");
        assertThatThrownBy(() -> name(late, 1)).hasMessageContainingAll("not been loaded", "db.t");
    }

    @Test
    void aLookupWaitsForTheFirstLoad() {
        people.appendRange(0, 1000);
        LookupTable table = names("", AMPLE);
        CompletableFuture<String> early = CompletableFuture.supplyAsync(() -> name(table, 999));
        assertThatThrownBy(() -> early.get(100, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);

        table.refresh();

        assertThat(early.join()).isEqualTo("n999");
    }

    static Stream<Arguments> keys() {
        UUID uuid = UUID.fromString("123e4567-e89b-12d3-a456-426614174000");
        LocalDateTime noon = LocalDateTime.parse("2026-03-01T12:00:00");
        return Stream.of(
                Arguments.of(
                        Types.LongType.get(),
                        42L,
                        List.of(
                                "42",
                                " 42 ",
                                "+42",
                                "42.0",
                                42,
                                42.0,
                                42f,
                                new BigDecimal("42.00"),
                                BigInteger.valueOf(42)),
                        List.of("42.5", "x", "", 43, "1e999999", "18446744073709551658", true)),
                Arguments.of(Types.IntegerType.get(), -1, List.of("-1", -1L), List.of(4294967295L, "4294967295")),
                Arguments.of(
                        Types.DecimalType.of(9, 2),
                        new BigDecimal("1.10"),
                        List.of("1.1", 1.1, 1.1f, new BigDecimal("1.100")),
                        List.of("1.101", "1.099", 1, "1e30")),
                Arguments.of(
                        Types.DecimalType.of(38, 0),
                        BigDecimal.TEN.pow(30),
                        List.of("1e30", BigInteger.TEN.pow(30)),
                        List.of(1)),
                Arguments.of(Types.DoubleType.get(), 0.1, List.of("0.1", 0.1f, 0.1), List.of("0.2")),
                Arguments.of(
                        Types.StringType.get(),
                        "42",
                        List.of("42", 42, 42L, new BigDecimal("42")),
                        List.of("042", " 42")),
                Arguments.of(Types.BooleanType.get(), true, List.of(true, "TRUE"), List.of(false, "maybe")),
                Arguments.of(
                        Types.UUIDType.get(),
                        uuid,
                        List.of(uuid, uuid.toString().toUpperCase(Locale.ROOT), UUIDUtil.convert(uuid)),
                        List.of("123e", 1)),
                Arguments.of(
                        Types.BinaryType.get(),
                        ByteBuffer.wrap(new byte[] {1, 2}),
                        List.of(new byte[] {1, 2}, new Object[] {(byte) 1, (byte) 2}),
                        List.of(new byte[] {1}, 1)),
                Arguments.of(
                        Types.DateType.get(),
                        noon.toLocalDate(),
                        List.of(
                                "2026-03-01",
                                noon.toLocalDate(),
                                java.sql.Date.valueOf("2026-03-01"),
                                Timestamp.valueOf("2026-03-01 00:00:00")),
                        List.of("2026-03-01 12:00", "2026-02-30", "soon")),
                Arguments.of(
                        Types.TimeType.get(),
                        LocalTime.parse("12:00:00.5"),
                        List.of(
                                "12:00:00.500",
                                new Time(Time.valueOf("12:00:00").getTime() + 500)),
                        List.of("12:00:00")),
                Arguments.of(
                        Types.TimestampType.withoutZone(),
                        noon,
                        List.of("2026-03-01 12:00:00", noon, Timestamp.valueOf(noon)),
                        List.of("2026-03-01 12:00:00.0000001")),
                Arguments.of(
                        Types.TimestampType.withZone(),
                        noon.atOffset(ZoneOffset.UTC),
                        List.of(
                                "2026-03-01T13:00:00+01:00",
                                Timestamp.from(noon.toInstant(ZoneOffset.UTC)),
                                noon.toInstant(ZoneOffset.UTC).toEpochMilli()),
                        List.of("2026-03-01T12:00:00+01:00")));
    }

    @ParameterizedTest
    @MethodSource("keys")
    void aKeyFindsItsRowInWhateverFormItArrives(Type type, Object stored, List<Object> same, List<Object> others) {
        TableWriter writer = new TableWriter(warehouse.create(
                "k",
                new Schema(
                        Types.NestedField.optional(1, "k", type),
                        Types.NestedField.optional(2, "v", Types.StringType.get()))));
        writer.append(writer.row(stored, "found"), writer.row(null, "null"), writer.row(null, "null"));
        LookupTable table = open("k", "K", "v", "", AMPLE, Duration.ofHours(1));
        assertThat(table.refresh().repeatedKey()).isNull();

        assertThat(same)
                .allSatisfy(key -> assertThat(table.text(Map.of("key", key))).contains("found"));
        assertThat(others)
                .allSatisfy(key -> assertThat(table.text(Map.of("k", key))).isEmpty());
        assertThat(table.text(Collections.singletonMap("k", null))).isEmpty();
    }

    @Test
    void namesWhatIsWrongWithAKey() {
        people.append(1, 2);
        people.append(2);
        LookupTable both = open("t", "id, name", "", "", AMPLE, Duration.ofHours(1));

        assertThat(both.refresh().repeatedKey()).isEqualTo("id = 2, name = n2");
        assertThat(both.record(Map.of("name", "n1", "id", "1"))).isPresent();
        assertThat(both.record(Map.of("name", "n2", "id", "1"))).isEmpty();
        assertThatThrownBy(() -> both.record(Map.of("key", 1)))
                .hasMessageContaining("key columns [id, name], and was given [key]");
        assertThatThrownBy(open("t", "id", "_file", "", AMPLE, Duration.ofHours(1))::refresh)
                .hasMessageContaining("_file is not one");
    }
}
