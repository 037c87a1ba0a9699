package org.apache.nifi.processors.iceberg.plan.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.stream.Streams;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * Gives the Avro schema of a manifest or a manifest list the field ids by which Iceberg's readers find its fields. Some
 * writers leave them out, or number them in their own way. The specification fixes the names too, so those decide.
 */
final class ManifestFieldIds {
    private static final String FIELD_ID = AvroSchemaUtil.FIELD_ID_PROP;

    private boolean changed;
    private boolean partitionFound = true;

    ManifestFieldIds(JsonNode schema, Types.StructType expected) {
        assign(schema, expected);
    }

    boolean changed() {
        return changed;
    }

    boolean partitionFound() {
        return partitionFound;
    }

    private void assign(JsonNode schema, Type expected) {
        if (schema.isArray()) {
            schema.forEach(branch -> assign(branch, expected));
        } else if (expected.isStructType()) {
            schema.path("fields").forEach(field -> assignField((ObjectNode) field, expected.asStructType()));
        } else if (expected.isListType() && schema.has("items")) {
            put(
                    (ObjectNode) schema,
                    AvroSchemaUtil.ELEMENT_ID_PROP,
                    expected.asListType().elementId());
            assign(schema.get("items"), expected.asListType().elementType());
        } else if (expected.isMapType() && schema.path("items").has("fields")) {
            changed |= !schema.has("logicalType");
            ((ObjectNode) schema).put("logicalType", "map");
            assign(schema.get("items"), Types.StructType.of(expected.asMapType().fields()));
        }
    }

    private void assignField(ObjectNode field, Types.StructType struct) {
        // Iceberg 1.4 and earlier wrote added_data_files_count for added_files_count.
        Types.NestedField expected =
                struct.field(field.path("name").asText().replace("_data_files_count", "_files_count"));
        if (expected == null) {
            return;
        }
        if (expected.type().isMapType()
                && branches(field.path("type"))
                        .noneMatch(type -> type.path("items").has("fields"))) {
            // Statistics in some other form are left unread.
            changed |= field.remove(FIELD_ID) != null;
            return;
        }
        put(field, FIELD_ID, expected.fieldId());
        if (expected.fieldId() == DataFile.PARTITION_ID) {
            assignPartition(field.path("type"), expected.type().asStructType().fields());
        } else {
            assign(field.path("type"), expected.type());
        }
    }

    /** A partition field can be renamed, so here the ids come first. */
    private void assignPartition(JsonNode schema, List<Types.NestedField> expected) {
        List<JsonNode> stored = branches(schema)
                .flatMap(branch -> Streams.of(branch.path("fields")))
                .toList();
        Set<Integer> ids =
                stored.stream().map(field -> field.path(FIELD_ID).asInt(-1)).collect(Collectors.toSet());
        if (expected.stream().allMatch(field -> ids.contains(field.fieldId()))) {
            return;
        }
        stored.forEach(field -> ((ObjectNode) field).remove(FIELD_ID));
        changed = true;
        for (Types.NestedField field : expected) {
            List<String> names = List.of(field.name(), AvroSchemaUtil.makeCompatibleName(field.name()));
            List<JsonNode> named = stored.stream()
                    .filter(candidate ->
                            names.stream().anyMatch(candidate.path("name").asText()::equalsIgnoreCase))
                    .toList();
            if (named.size() == 1) {
                put((ObjectNode) named.getFirst(), FIELD_ID, field.fieldId());
            } else {
                partitionFound = false;
            }
        }
    }

    private static Stream<JsonNode> branches(JsonNode schema) {
        return schema.isArray() ? Streams.of(schema) : Stream.of(schema);
    }

    private void put(ObjectNode node, String property, int id) {
        if (!node.path(property).isInt() || node.get(property).intValue() != id) {
            node.put(property, id);
            changed = true;
        }
    }
}
