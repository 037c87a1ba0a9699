package org.apache.nifi.processors.iceberg.filter;

import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Binder;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.nifi.processors.iceberg.batch.Batch;

/** A condition that is bound to a table's schema. Safe to use from several threads. */
public interface RowFilter {
    /** For skipping files only: true for every row that matches, and perhaps for others. It names columns exactly. */
    Expression pruning();

    /** {@link #pruning()} bound to {@link #input()}, and without NOT. */
    default Expression boundPruning() {
        try {
            return Binder.bind(input(), Expressions.rewriteNot(pruning()), true);
        } catch (ValidationException unbindable) {
            // Iceberg cannot tell a column "a.b" from the field b of a struct a. The filter itself still applies.
            return Expressions.alwaysTrue();
        }
    }

    /** The table's columns that the condition reads, with their field ids. */
    Types.StructType input();

    /** The rows, ascending, for which the condition is TRUE. The batch has the type {@link #input()}. */
    int[] matches(Batch batch);

    /** Drops the rows that {@link #matches} would leave out. It may read some columns only for the rows that others have left. */
    default void narrow(Candidates rows) {
        rows.keep(matches(rows.read(input())));
    }

    /** Rows whose columns are decoded when they are asked for. */
    interface Candidates {
        int size();

        /** @param columns a part of {@link #input()}, and the same object for each batch */
        Batch read(Types.StructType columns);

        /** @param rows ascending */
        void keep(int[] rows);
    }
}
