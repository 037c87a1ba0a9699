package org.apache.nifi.processors.iceberg.sql.plan;

import java.util.List;
import org.apache.iceberg.types.Types;

/**
 * All that a plan depends on of one table.
 *
 * @param name as the query spells it
 * @param rows the row count, rounded to a power of two so that a plan outlives most commits
 */
public record TableShape(List<String> name, Types.StructType columns, long rows) {}
