package org.apache.nifi.processors.iceberg.sql.function.definition;

import java.util.List;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.nifi.processors.iceberg.sql.syntax.SqlErrors;

/** One call of a {@link Macro}. */
public interface MacroCall {
    List<SqlNode> operands();

    SqlParserPos position();

    /** Whether OVER follows it. */
    boolean isWindowed();

    /** The expression, with one of the values in the place of each question mark. The text is never the user's. */
    SqlNode sql(String template, SqlNode... values);

    /** The type that a string of the query spells: one of SQL's, or a list of names and types. */
    SqlDataTypeSpec type(String spelling);

    default SqlNode operand(int index) {
        return operands().get(index);
    }

    default CalciteContextException refusal(String message) {
        return SqlErrors.refusal(position(), message);
    }
}
