package org.apache.nifi.processors.iceberg.sql.plan;

import java.util.List;
import java.util.Set;
import org.apache.iceberg.types.Types;

/**
 * All that a plan depends on of one table.
 *
 * @param name as the query spells it
 * @param rows the row count, rounded to a power of two so that a plan outlives most commits
 * @param hidden the metadata columns among them, which a star leaves out
 */
public record TableShape(List<String> name, Types.StructType columns, long rows, Set<String> hidden) {}
